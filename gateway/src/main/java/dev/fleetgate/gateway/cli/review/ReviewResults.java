package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.SetContact;
import dev.fleetgate.policies.engine.explain.Explanation;
import dev.fleetgate.policies.engine.redaction.SecretRedactor;
import dev.fleetgate.policies.engine.sensitive.SensitiveFields;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.exemption.Exemption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reduces a request's way through admission to what may be printed of it. */
final class ReviewResults {
  private static final String REJECTED = "the API server refuses it: ";

  private ReviewResults() {}

  static ReviewResult of(
      Location location,
      String createdFor,
      Admitted admitted,
      Engine engine,
      ReviewOptions options) {
    AdmissionRequest request = admitted.request();
    List<Evaluated> phases = admitted.phases();
    List<SecretRedactor> redactors = phases.stream().map(Evaluated::redactor).toList();
    SensitiveFields sensitive = engine.policies().sensitiveFields();
    ReviewResult.Answer answer = answer(admitted, redactors);
    if (!admitted.rejection().isEmpty()) {
      // Of a Secret it names only fields, but of a Pod it may quote what a mutator copied there.
      boolean mayQuote = sensitive.mayBeIn(request) && !request.target().holdsSecret();
      String cause = mayQuote ? PolicyResult.WITHHELD : admitted.rejection();
      answer = answer.refused(Decision.Verdict.DENIED, Status.FORBIDDEN, REJECTED + cause);
    }
    // Only validation is sent a generated name, and this one is not what the cluster would draw.
    AdmissionRequest first = phases.isEmpty() ? request : phases.get(0).input().request();
    String name = first.name().isEmpty() ? nameOf(first.object()) : first.name();
    return new ReviewResult(
        new ReviewResult.Subject(
            location, request.target().type().kind(), request.namespace(), name, createdFor),
        request.target().operation().name(),
        answer,
        redactors.isEmpty() ? NullValue.NULL : redactors.get(0).patch(),
        options.printObjects() ? sensitive.mask(request).object() : NullValue.NULL,
        options.explain() ? explained(phases) : null);
  }

  /** Such as "Deployment shop/web". */
  static String subjectOf(MapValue manifest) {
    return ObjectId.of(ObjectType.of(manifest), StoredObjects.namespace(manifest), nameOf(manifest))
        .toString();
  }

  private static String nameOf(Value object) {
    String name = StoredObjects.name(object);
    return name.isEmpty() ? object.at("metadata").at("generateName").text() : name;
  }

  private static ReviewResult.Answer answer(Admitted admitted, List<SecretRedactor> redactors) {
    List<Decision> decisions = admitted.phases().stream().map(Evaluated::decision).toList();
    if (decisions.isEmpty()) {
      return new ReviewResult.Answer(
          Decision.Verdict.ALLOWED,
          true,
          false,
          Status.FORBIDDEN,
          "",
          List.of(),
          List.of(),
          admitted.notSent());
    }
    Decision last = decisions.get(decisions.size() - 1);
    List<ReviewResult.PolicyRemark> remarks = new ArrayList<>();
    for (int i = 0; i < decisions.size(); i++) {
      for (PolicyResult result : decisions.get(i).results()) {
        remarks.add(remark(result, redactors.get(i).message(result), last.observed()));
      }
    }
    boolean undecided =
        last.allowed()
            ? !last.observed() && decisions.stream().anyMatch(Decision::skipped)
            : last.verdict() == Decision.Verdict.UNAVAILABLE;
    return new ReviewResult.Answer(
        last.verdict(),
        last.allowed(),
        undecided,
        last.status(),
        redactors.get(redactors.size() - 1).message(),
        redactors.stream().flatMap(each -> each.warnings().stream()).distinct().toList(),
        List.copyOf(remarks),
        "");
  }

  private static ReviewResult.PolicyRemark remark(
      PolicyResult result, String message, boolean observed) {
    String exempting = "";
    if (result instanceof PolicyResult.Exempted exempted) {
      Exemption exemption = exempted.by().exemption();
      exempting =
          "%s (%s): %s".formatted(exemption.name(), exemption.location(), exemption.reason());
    }
    SetContact contact = result.source().scope().contact();
    return new ReviewResult.PolicyRemark(
        result.source().scope().set(),
        result.source().policy().name(),
        result.source().policy().location(),
        contact,
        result.effect(),
        message,
        result.effect() == PolicyResult.Effect.DENY
            || (result.effect() == PolicyResult.Effect.WARN && !observed),
        exempting,
        MapValue.builder()
            .putAll(result.describe())
            .put("message", message)
            .putUnlessEmpty("owner", contact.owner())
            .putUnlessEmpty("helpUrl", contact.helpUrl())
            .build());
  }

  private static ReviewResult.@Nullable Explained explained(List<Evaluated> phases) {
    return phases.stream()
        .map(Evaluated::explanation)
        .reduce(Explanation::followedBy)
        .map(both -> new ReviewResult.Explained(both.describe(), both.lines()))
        .orElse(null);
  }
}
