package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.builtin.Builtin;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.Value;

/** Stands for a function that the evaluation's {@link RegoQuery.Source} supplies. */
public record HostBuiltin(String name) implements Builtin {
  @Override
  public int arity() {
    return 1;
  }

  @Override
  public boolean isPure() {
    return false;
  }

  @Override
  public Value call(Value[] arguments, RegoMeter meter) {
    throw new IllegalStateException(name + " needs an evaluation");
  }
}
