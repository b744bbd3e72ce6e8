package dev.fleetgate.policies.language.rego.eval;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/** The variables of one rule or call. */
public final class RegoFrame {
  final Value[] slots;
  final RegoMeter meter;

  /** Changes only for the duration of a {@code with}. */
  EvalContext context;

  RegoFrame(Value[] slots, RegoMeter meter, EvalContext context) {
    this.slots = slots;
    this.meter = meter;
    this.context = context;
  }

  /** The value of a node that is made of constants and pure functions alone. */
  public static @Nullable Value fold(RegoNode node, int slots, RegoMeter meter) {
    return node.evaluate(new RegoFrame(new Value[slots], meter, EvalContext.of(NullValue.NULL)));
  }

  RegoFrame child(int size) {
    meter.work(1 + size / 16);
    return new RegoFrame(new Value[size], meter, context);
  }

  /** Fills the start of the array; false if one of the nodes is undefined. */
  boolean evaluate(RegoNode[] nodes, Value[] values) {
    meter.work(1L + nodes.length);
    for (int i = 0; i < nodes.length; i++) {
      Value value = value(nodes[i]);
      if (value == null) {
        return false;
      }
      values[i] = value;
    }
    return true;
  }

  /** For a constant or a variable, which cannot be undefined. */
  Value read(RegoNode node) {
    return requireNonNull(value(node));
  }

  /** Testing for the commonest nodes is faster than a call through the interface. */
  @Nullable Value value(RegoNode node) {
    if (node instanceof RegoNode.Slot slot) {
      return slots[slot.index()];
    } else if (node instanceof RegoNode.Constant constant) {
      return constant.value();
    } else if (node instanceof RegoNode.Input) {
      return context.input;
    }
    return node instanceof Fields fields ? fields.evaluate(this) : node.evaluate(this);
  }
}
