package dev.fleetgate.policies.cel.runtime;

import dev.fleetgate.policies.value.ExtensionValue;

/** A value that CEL has and JSON has not. */
public interface CelValue extends ExtensionValue {
  TypeValue type();
}
