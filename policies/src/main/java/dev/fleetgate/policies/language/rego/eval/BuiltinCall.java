package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.builtin.Builtin;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call of a pure built-in function. Nearly all have one or two arguments, and need no array. */
public final class BuiltinCall implements RegoNode {
  private final String name;
  private final Builtin builtin;
  private final RegoNode[] arguments;

  private BuiltinCall(String name, Builtin builtin, RegoNode[] arguments) {
    this.name = name;
    this.builtin = builtin;
    this.arguments = arguments;
  }

  /** Does the work on constant arguments, such as compiling a pattern, now. */
  public static BuiltinCall of(String name, Builtin builtin, List<RegoNode> arguments) {
    @Nullable Value[] constants = new Value[arguments.size()];
    for (int i = 0; i < constants.length; i++) {
      constants[i] =
          arguments.get(i) instanceof RegoNode.Constant constant ? constant.value() : null;
    }
    return new BuiltinCall(name, builtin.specialize(constants), arguments.toArray(new RegoNode[0]));
  }

  public String name() {
    return name;
  }

  public Builtin builtin() {
    return builtin;
  }

  public List<RegoNode> arguments() {
    return List.of(arguments);
  }

  @Override
  public @Nullable Value evaluate(RegoFrame frame) {
    if (arguments.length != 1 && arguments.length != 2) {
      Value[] values = new Value[arguments.length];
      return frame.evaluate(arguments, values) ? builtin.call(values, frame.meter) : null;
    }
    frame.meter.work(1L + arguments.length);
    Value first = frame.value(arguments[0]);
    if (first == null) {
      return null;
    } else if (arguments.length == 1) {
      return builtin.call(first, frame.meter);
    }
    Value second = frame.value(arguments[1]);
    return second == null ? null : builtin.call(first, second, frame.meter);
  }
}
