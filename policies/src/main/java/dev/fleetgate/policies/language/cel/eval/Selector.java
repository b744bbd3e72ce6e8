package dev.fleetgate.policies.language.cel.eval;

import dev.fleetgate.policies.language.cel.runtime.CelMaps;
import dev.fleetgate.policies.language.cel.runtime.CelMeter;
import dev.fleetgate.policies.language.cel.runtime.CelOrdering;
import dev.fleetgate.policies.language.cel.runtime.CelValue;
import dev.fleetgate.policies.language.cel.runtime.ErrorValue;
import dev.fleetgate.policies.language.cel.runtime.StructValue;
import dev.fleetgate.policies.language.cel.runtime.TypeValue;
import dev.fleetgate.policies.language.cel.runtime.UintValue;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/** One link of a {@link SelectionChain}. */
sealed interface Selector {
  /** The member, or an error; null if there is no such member and it may be absent. */
  @Nullable Value select(Value operand, boolean mayBeAbsent, CelFrame frame);

  /** {@code .name}, or {@code ['name']}. */
  record FieldName(StringValue name) implements Selector {
    /** Parsed keys are interned too, so that a lookup compares identities. */
    public FieldName {
      name = new StringValue(name.value().intern());
    }

    @Override
    public @Nullable Value select(Value operand, boolean mayBeAbsent, CelFrame frame) {
      if (operand instanceof MapValue map) {
        Value member = map.get(name.value());
        return member != null || mayBeAbsent ? member : noSuchKey(name);
      }
      return lookUp(operand, name, mayBeAbsent, frame.meter);
    }
  }

  /** {@code [key]}. */
  record Index(CelNode key) implements Selector {
    @Override
    public @Nullable Value select(Value operand, boolean mayBeAbsent, CelFrame frame) {
      Value value = key.evaluate(frame);
      if (value instanceof ErrorValue) {
        return value;
      }
      if (!(value instanceof StringValue
          || value instanceof BoolValue
          || CelOrdering.isNumber(value))) {
        return new ErrorValue("invalid qualifier type: " + TypeValue.of(value).name());
      }
      return lookUp(operand, value, mayBeAbsent, frame.meter);
    }
  }

  /** {@code variables.name}. */
  record VariableField(PolicyVariable variable) implements Selector {
    @Override
    public Value select(Value operand, boolean mayBeAbsent, CelFrame frame) {
      return frame.variable(variable);
    }
  }

  private static @Nullable Value lookUp(
      Value operand, Value key, boolean mayBeAbsent, CelMeter meter) {
    if (operand instanceof ListValue list) {
      return item(list, key, mayBeAbsent);
    }
    Value member = null;
    if (CelMaps.isMap(operand)) {
      member = CelMaps.get(operand, key, meter);
    } else if (operand instanceof StructValue struct) {
      member = CelMaps.get(struct.fields(), key, meter);
      return member != null || mayBeAbsent ? member : struct.unset(key.text());
    }
    return member != null || mayBeAbsent ? member : noSuchKey(key);
  }

  private static @Nullable Value item(ListValue list, Value key, boolean mayBeAbsent) {
    long index;
    if (key instanceof IntValue number) {
      index = number.value();
    } else if (key instanceof UintValue number && number.bits() >= 0) {
      index = number.bits();
    } else if (key instanceof DoubleValue number
        && Math.abs(number.value()) < 0x1p63
        && number.value() == Math.rint(number.value())) {
      index = (long) number.value();
    } else {
      return new ErrorValue(
          CelOrdering.isNumber(key)
              ? "unsupported index value " + CelValue.brief(key) + " in list"
              : "unsupported index type '" + TypeValue.of(key).name() + "' in list");
    }
    if (index >= 0 && index < list.size()) {
      return list.get((int) index);
    }
    return mayBeAbsent ? null : new ErrorValue("index out of bounds: " + index);
  }

  private static Value noSuchKey(Value key) {
    return new ErrorValue("no such key: " + CelValue.brief(key));
  }
}
