package dev.fleetgate.policies.language.cel.eval;

import dev.fleetgate.policies.language.cel.runtime.CelMeter;
import dev.fleetgate.policies.language.cel.runtime.ErrorValue;
import dev.fleetgate.policies.language.cel.runtime.Inputs;
import dev.fleetgate.policies.language.cel.runtime.LimitExceeded;
import dev.fleetgate.policies.model.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The state of the evaluations that share their variables. Used on one thread. */
public final class CelFrame {

  private static final Value[] NO_LOCALS = new Value[0];
  private static final Computed[] NOTHING_COMPUTED = new Computed[0];

  final Inputs inputs;
  final CelMeter meter;

  /** The loop variables of the running program. */
  Value[] locals = NO_LOCALS;

  private @Nullable Computed[] variables = NOTHING_COMPUTED;

  private record Computed(PolicyVariable variable, Value value) {}

  public CelFrame(Inputs inputs, CelMeter meter) {
    this.inputs = inputs;
    this.meter = meter;
  }

  /**
   * As {@code node.evaluate(this)}, but the commonest operands need no call through the interface.
   */
  Value value(CelNode node) {
    if (node instanceof SelectionChain chain) {
      return chain.evaluate(this);
    }
    return node instanceof Constant constant ? constant.value() : node.evaluate(this);
  }

  Value input(String name) {
    Value value = inputs.variable(name);
    return value != null ? value : new ErrorValue("no such attribute(s): " + name);
  }

  /** Computes the variable when it is first read. A failure is remembered like a value. */
  Value variable(PolicyVariable variable) {
    int index = variable.index();
    if (index >= variables.length) {
      variables = Arrays.copyOf(variables, index + 8);
    }
    Computed computed = variables[index];
    if (computed == null || computed.variable().program() != variable.program()) {
      computed = new Computed(variable, compute(variable));
      variables[index] = computed;
    }
    return computed.value();
  }

  /** As in the API server, a limit ends the variable, and its reader sees an ordinary error. */
  private Value compute(PolicyVariable variable) {
    try {
      Value value = meter.computeVariable(() -> variable.program().run(this));
      return value instanceof ErrorValue error ? failure(variable, error.message()) : value;
    } catch (LimitExceeded limit) {
      return failure(variable, limit.reason());
    }
  }

  private static Value failure(PolicyVariable variable, String cause) {
    return new ErrorValue(
        "composited variable \"" + variable.name() + "\" fails to evaluate: " + cause);
  }
}
