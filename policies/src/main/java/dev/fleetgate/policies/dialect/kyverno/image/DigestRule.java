package dev.fleetgate.policies.dialect.kyverno.image;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.List;

/**
 * Whether a policy adds digests to images, and whether it demands them.
 *
 * @param onlyPods it does neither to a controller, which a GitOps tool would see as drift
 */
public record DigestRule(boolean mutates, boolean verifies, boolean onlyPods) {
  private static final String ANNOTATION = "fleetgate.dev/pin-digests";

  /** Reads {@code mutateDigest} and {@code verifyDigest} of {@code holder}. */
  public static DigestRule read(Field holder, Manifest policy) {
    Field scope = policy.root().get("metadata").get("annotations").get(ANNOTATION);
    return new DigestRule(
        onUnlessFalse(holder.get("mutateDigest")),
        onUnlessFalse(holder.get("verifyDigest")),
        scope.oneOf(List.of("All", "Pods")).equals("Pods"));
  }

  public static boolean onUnlessFalse(Field flag) {
    return !flag.present() || flag.flag();
  }

  public boolean pins(AdmissionRequest request) {
    return mutates && concerns(request);
  }

  /**
   * Whether an image without a digest is a violation. It is none if the policy would have added the
   * digest, had it been enforced.
   */
  public boolean demandsDigest(Evaluation evaluation, boolean enforces) {
    AdmissionRequest request = evaluation.request();
    return verifies
        && concerns(request)
        && (!mutates || (enforces && evaluation.isEnforced() && !request.stored()));
  }

  private boolean concerns(AdmissionRequest request) {
    String kind = request.target().type().kind();
    return onlyPods ? kind.equals("Pod") : !(kind.equals("ReplicaSet") && isControlled(request));
  }

  /** A Deployment whose ReplicaSet differs from its template creates new ones without end. */
  private static boolean isControlled(AdmissionRequest request) {
    return request.object().at("metadata").at("ownerReferences").items().stream()
        .anyMatch(owner -> owner.at("controller") == BoolValue.TRUE);
  }
}
