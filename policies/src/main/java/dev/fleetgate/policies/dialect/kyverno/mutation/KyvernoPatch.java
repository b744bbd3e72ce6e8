package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.support.budget.Steps;

/** A compiled patch of a mutate rule. Immutable, and safe on any thread. */
public sealed interface KyvernoPatch permits StrategicMergePatch, Json6902Patch {
  /** The patched object; the same instance if the patch changes nothing. */
  MapValue applyTo(MapValue object, Steps steps) throws PatchException;
}
