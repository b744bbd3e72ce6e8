package dev.fleetgate.policies.language.rego;

import dev.fleetgate.policies.language.rego.eval.SharedCode;
import dev.fleetgate.policies.language.rego.eval.SharedReview;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A program for one value of {@code input.parameters}. Immutable, and safe on any thread. */
public final class SpecializedProgram {
  private final SharedCode entry;

  SpecializedProgram(SharedCode entry) {
    this.entry = entry;
  }

  /**
   * The members that the plain program gives. Null if that has to decide, as it does for every
   * error. An interruption from the steps passes through.
   */
  public @Nullable List<Value> evaluate(SharedReview review, Steps steps) {
    return review.members(entry, steps);
  }
}
