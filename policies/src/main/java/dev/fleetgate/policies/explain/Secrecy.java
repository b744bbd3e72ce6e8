package dev.fleetgate.policies.explain;

import dev.fleetgate.policies.budget.Steps;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.Placed;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.Question;
import dev.fleetgate.policies.engine.Trace;
import dev.fleetgate.policies.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.kubernetes.SecretValues;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.Value;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Tells which results may be quoted, because they cannot hold a Secret's data. */
public final class Secrecy {
  private record Said(String set, String policy, String message) {
    static Said of(PolicyResult result) {
      Placed<?> source = result.source();
      return new Said(source.placement().set(), source.policy().name(), result.message());
    }
  }

  private Secrecy() {}

  static Predicate<PolicyResult> quotable(
      Engine engine, Question question, Decision decision, Steps steps) {
    return quotable(
        question.request(),
        decision,
        () -> {
          Question blind =
              new Question(
                  question.phase(),
                  withoutValues(question.request()),
                  question.facts(),
                  question.now());
          return Trace.of(engine, blind, steps).decision();
        });
  }

  /**
   * What a policy also says without a Secret's values does not come from them.
   *
   * @param blind judges the request again without them; called at once, or not at all
   */
  public static Predicate<PolicyResult> quotable(
      AdmissionRequest request, Decision decision, Supplier<Decision> blind) {
    if (decision.mayCopySecret()) {
      return result -> false;
    }
    if (!request.target().holdsSecret() || decision.results().isEmpty()) {
      return result -> !seesSecrets(result);
    }
    Set<Said> harmless = blind.get().results().stream().map(Said::of).collect(Collectors.toSet());
    return result -> !seesSecrets(result) && harmless.contains(Said.of(result));
  }

  private static boolean seesSecrets(PolicyResult result) {
    return result.source().policy().seesSecrets();
  }

  /** The same request if it holds no Secret. */
  public static AdmissionRequest withoutValues(AdmissionRequest request) {
    if (!request.target().holdsSecret()) {
      return request;
    }
    Value object = withoutValues(request.object());
    Value old = withoutValues(request.oldObject());
    return new AdmissionRequest(
        request.uid(),
        request.target(),
        request.namespace(),
        request.name(),
        object,
        old,
        withoutValues(withoutValues(request.raw(), "object"), "oldObject"));
  }

  private static MapValue withoutValues(MapValue raw, String key) {
    return raw.at(key).isNull() ? raw : raw.with(key, withoutValues(raw.at(key)));
  }

  private static Value withoutValues(Value object) {
    return object instanceof MapValue secret ? SecretValues.withheld(secret) : object;
  }
}
