package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.value.Value;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Whether a policy is lifted for a request. It is settled before the policy runs, so that a lifted
 * one blocks nothing even when its facts are unavailable.
 *
 * @param by null if it is not
 */
record Lifting(Placed.@Nullable Granted by) {
  private static final Lifting NONE = new Lifting(null);

  /** Before the rounds, of which validation has only the first. */
  private static final int ROUND = -1;

  /**
   * Null if the policy is not to run: the request is outside its tenant, or whether it is lifted
   * could not be told, which is tallied as undetermined.
   */
  static @Nullable Lifting of(
      Placed<?> placed, boolean canAct, Engine engine, Question question, Pass pass) {
    if (!placed.placement().covers(question.request())) {
      return null;
    }
    if (placed.exemptions().isEmpty()) {
      return NONE;
    }
    Value object = question.request().object();
    return pass.run(
        new Progress.Turn(placed, object, object, ROUND),
        canAct,
        Lifting.class,
        evaluation -> {
          Course course = pass.course();
          // A trace matches afresh, so that each policy shows the facts that its exemptions read.
          IdentityHashMap<Placed.Granted, Boolean> known =
              course != null
                  ? new IdentityHashMap<>(2)
                  : evaluation.shared(Known.class, request -> new Known(new IdentityHashMap<>()))
                      .covers;
          for (Placed.Granted granted : placed.exemptions()) {
            evaluation.steps().take(1);
            if (known.computeIfAbsent(
                granted,
                unused ->
                    granted.placement().covers(evaluation.request())
                        && granted
                            .exemption()
                            .covers(
                                engine.cluster(), engine.labels(), question.now(), evaluation))) {
              if (course != null) {
                course.lifted(granted);
              }
              return new Lifting(granted);
            }
          }
          return NONE;
        });
  }

  /** An exemption that names many policies is matched once. */
  private record Known(IdentityHashMap<Placed.Granted, Boolean> covers) {}
}
