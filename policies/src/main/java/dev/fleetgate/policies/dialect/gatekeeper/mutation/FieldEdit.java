package dev.fleetgate.policies.dialect.gatekeeper.mutation;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import org.jspecify.annotations.Nullable;

/** An action that needs nothing but the object. */
sealed interface FieldEdit extends EditAction permits Assignment, SetChange, ImageChange {
  /**
   * The value that belongs there, which is {@code current} itself if that needs no change. Null
   * stands for a missing value, in the argument and in the result.
   */
  @Nullable Value apply(@Nullable Value current, MapValue object, Steps steps) throws EditException;
}
