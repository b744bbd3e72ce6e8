package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The images of one request, which are parsed once for all policies. For one thread. */
final class WorkloadImages {
  private final AdmissionRequest request;
  private final PodSpecKind kind;
  private final IdentityHashMap<Value, List<WorkloadImage>> byObject = new IdentityHashMap<>(2);
  private @Nullable Set<List<String>> old;

  private WorkloadImages(AdmissionRequest request) {
    this.request = request;
    this.kind = PodSpecKind.of(request.target()).orElseThrow();
  }

  /** The request must be about a {@link PodSpecKind}. */
  static WorkloadImages of(Evaluation evaluation) {
    return evaluation.shared(WorkloadImages.class, WorkloadImages::new);
  }

  List<WorkloadImage> in(Value object, Steps steps) {
    return byObject.computeIfAbsent(object, unused -> WorkloadImage.in(kind, object, steps));
  }

  boolean wasInOldObject(WorkloadImage image, Steps steps) {
    steps.take(2);
    if (request.oldObject().isNull()) {
      return false;
    }
    if (old == null) {
      old =
          in(request.oldObject(), steps).stream()
              .map(WorkloadImage::identity)
              .collect(Collectors.toSet());
    }
    return old.contains(image.identity());
  }
}
