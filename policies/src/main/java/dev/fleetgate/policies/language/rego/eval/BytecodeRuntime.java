package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.builtin.Builtin;
import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.language.rego.value.ObjectBuilder;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.RegoOrdering;
import dev.fleetgate.policies.language.rego.value.RegoType;
import dev.fleetgate.policies.language.rego.value.SetValue;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What generated code calls, by name. No two methods may have one name. */
final class BytecodeRuntime {
  /** The plain program finds a conflict again, and reports its place. */
  private static final SourcePosition NOWHERE = new SourcePosition(0, 0, 0);

  private BytecodeRuntime() {}

  static void charge(RegoMeter meter, int steps, int saved) {
    meter.work(steps, saved);
  }

  static Value input(RegoFrame frame) {
    return frame.context.input;
  }

  static Value argument(RegoFrame frame, int position) {
    return frame.slots[position];
  }

  static @Nullable Value field(@Nullable Value value, String name, RegoMeter meter) {
    if (value instanceof MapValue map) {
      return map.get(name);
    }
    return value == null ? null : Members.get(value, new StringValue(name), meter);
  }

  static @Nullable Value index(Value collection, Value key, RegoMeter meter) {
    return Members.get(collection, key, meter);
  }

  static Members members(Value collection, RegoMeter meter) {
    return Members.of(collection, meter);
  }

  static boolean isCollection(Value value) {
    return RegoType.of(value).compareTo(RegoType.ARRAY) >= 0;
  }

  static boolean isTruthy(Value value) {
    return value != BoolValue.FALSE;
  }

  static boolean equal(Value left, Value right, RegoMeter meter) {
    return RegoOrdering.equal(left, right, meter);
  }

  static boolean fits(BodyStep.Sized pattern, Value value, RegoMeter meter) {
    return pattern.fits(value, meter);
  }

  static @Nullable Value unary(Builtin builtin, Value argument, RegoMeter meter) {
    return builtin.call(argument, meter);
  }

  static @Nullable Value binary(Builtin builtin, Value first, Value second, RegoMeter meter) {
    return builtin.call(first, second, meter);
  }

  static @Nullable Value builtin(Builtin builtin, Value[] arguments, RegoMeter meter) {
    return builtin.call(arguments, meter);
  }

  static @Nullable Value rule(SharedCode code, RegoFrame caller) {
    return caller.context.results.rule(code, caller);
  }

  static @Nullable Value function(SharedCode code, Value[] arguments, RegoFrame caller) {
    return caller.context.results.call(code, arguments, caller);
  }

  static boolean repeats(@Nullable Value found, Value value, RegoMeter meter) {
    return found != null && RegoOrdering.equal(found, value, meter);
  }

  static Value agreed(@Nullable Value found, Value value, RegoMeter meter) {
    if (found != null && !RegoOrdering.equal(found, value, meter)) {
      throw new Conflict("rules must not produce multiple outputs", NOWHERE);
    }
    return found == null ? value : found;
  }

  static Value literal(Composites.Literal literal, Value[] parts, RegoMeter meter) {
    meter.work(parts.length);
    return literal.build(parts, meter);
  }

  static Value join(Composites.Template template, Value[] parts, RegoMeter meter) {
    return template.join(position -> parts[position], meter);
  }

  static List<Value> newArray(RegoMeter meter) {
    meter.allocateItems(0);
    return new ArrayList<>();
  }

  static void addToArray(List<Value> array, Value item, RegoMeter meter) {
    meter.allocate(Long.BYTES);
    array.add(item);
  }

  static Value buildArray(List<Value> array) {
    return ListValue.copyOf(array);
  }

  static SetValue.Builder newSet(RegoMeter meter) {
    return SetValue.builder(meter);
  }

  static void addToSet(SetValue.Builder set, Value member) {
    set.add(member);
  }

  static Value buildSet(SetValue.Builder set) {
    return set.build();
  }

  static Value buildOrderedSet(SetValue.Builder set) {
    return set.buildOrdered();
  }

  static ObjectBuilder newObject(RegoMeter meter) {
    return new ObjectBuilder(meter);
  }

  static void addToObject(ObjectBuilder object, Value key, Value value) {
    if (!object.add(key, value)) {
      throw new Conflict(Conflict.KEYS, NOWHERE);
    }
  }

  static Value buildObject(ObjectBuilder object) {
    return object.build();
  }
}
