package dev.fleetgate.policies.spi.policy;

import java.util.List;

/** One thing to enforce, such as a Kubernetes policy with one of its bindings. */
public sealed interface Policy extends PolicyMatch permits Validator, Mutator {
  /** The engine refuses it a fact that could hold Secret data, unless this allows for one. */
  default Requirements requirements() {
    return Requirements.NONE;
  }

  default DenialFormat denialFormat() {
    return DenialFormat.LINES;
  }

  /** What an exemption may call it, beside its name. */
  default List<String> shortNames() {
    return List.of(name().split("/", -1));
  }
}
