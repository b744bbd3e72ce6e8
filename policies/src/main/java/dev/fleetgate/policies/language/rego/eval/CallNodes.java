package dev.fleetgate.policies.language.rego.eval;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.language.rego.builtin.Builtin;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the nodes that call functions. An undefined argument makes a call undefined. */
public final class CallNodes {
  private CallNodes() {}

  public static RegoNode builtin(String name, Builtin builtin, List<RegoNode> arguments) {
    if (builtin.isPure()) {
      return BuiltinCall.of(name, builtin, arguments);
    }
    RegoNode[] nodes = arguments.toArray(new RegoNode[0]);
    Callee callee = Callee.of(builtin);
    return frame -> {
      Value[] values = new Value[nodes.length];
      return frame.evaluate(nodes, values) ? callee.call(values, frame) : null;
    };
  }

  /** A call of a function that rules define. */
  public static final class Defined implements RegoNode {
    private final SingleValue function;
    private final int number;
    private final RegoNode[] arguments;

    /** The number is the function's index in the context's memo. */
    public Defined(SingleValue function, int number, List<RegoNode> arguments) {
      this.function = function;
      this.number = number;
      this.arguments = arguments.toArray(new RegoNode[0]);
    }

    public SingleValue function() {
      return function;
    }

    public List<RegoNode> arguments() {
      return List.of(arguments);
    }

    @Override
    public @Nullable Value evaluate(RegoFrame caller) {
      RegoFrame frame = caller.child(function.slots);
      if (arguments.length == 0) {
        // It is a rule too, whose value has this index in the memo.
        return function.evaluate(frame);
      }
      return caller.evaluate(arguments, frame.slots)
          ? RecentCalls.call(function, number, arguments.length, frame)
          : null;
    }
  }

  /** A call of a function that some {@code with} replaces. */
  public static RegoNode replaceable(int function, Callee original, List<RegoNode> arguments) {
    RegoNode[] nodes = arguments.toArray(new RegoNode[0]);
    return frame -> {
      Value[] values = new Value[nodes.length];
      Callee callee = requireNonNullElse(frame.context.replacementOf(function), original);
      return frame.evaluate(nodes, values) ? callee.call(values, frame) : null;
    };
  }
}
