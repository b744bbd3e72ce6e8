package dev.fleetgate.policies.language.rego;

import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/** The functions of one argument that a dialect adds to the built-in ones. None is pure. */
@FunctionalInterface
public interface HostFunctions {
  HostFunctions NONE = (function, argument) -> null;

  /** The argument is plain JSON, and null is undefined. An interruption passes through. */
  @Nullable Value call(String function, Value argument);
}
