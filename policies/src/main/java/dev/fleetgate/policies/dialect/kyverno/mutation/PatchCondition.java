package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.dialect.kyverno.pattern.ResourcePattern;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;

/** The pattern under a conditional or global anchor of a patch. */
record PatchCondition(ResourcePattern pattern) {
  static PatchCondition of(Value pattern, Steps steps) {
    return new PatchCondition(ResourcePattern.compile(asCompared(pattern, steps), steps));
  }

  boolean holdsFor(Value value, Steps steps) {
    return pattern.match(asCompared(value, steps), steps).passed();
  }

  /** Kyverno compares a scalar by its text, and the numbers inside a map or list as floats. */
  private static Value asCompared(Value value, Steps steps) {
    return NodeKind.of(value) == NodeKind.SCALAR
        ? new StringValue(NodeKind.textOf(value))
        : withFloats(value, steps);
  }

  private static Value withFloats(Value value, Steps steps) {
    steps.take(4);
    if (value instanceof MapValue map) {
      MapValue.Builder members = MapValue.builder();
      map.forEach((key, member) -> members.put(key, withFloats(member, steps)));
      return members.build();
    }
    if (value instanceof ListValue list) {
      return ListValue.from(list.items(), item -> withFloats(item, steps));
    }
    return value instanceof IntValue whole ? new DoubleValue((double) whole.value()) : value;
  }
}
