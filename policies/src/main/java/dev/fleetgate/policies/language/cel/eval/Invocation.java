package dev.fleetgate.policies.language.cel.eval;

import dev.fleetgate.policies.language.cel.library.CallArguments;
import dev.fleetgate.policies.language.cel.library.Overload;
import dev.fleetgate.policies.language.cel.runtime.ErrorValue;
import dev.fleetgate.policies.language.cel.runtime.TypeValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** A call of a library function. The types of the arguments choose among its overloads. */
final class Invocation implements CelNode {
  /** The errors of these functions name no types. */
  private static final Set<String> UNTYPED_ERRORS =
      Set.of("contains", "endsWith", "matches", "startsWith");

  private final String function;
  private final Overload[] overloads;
  private final CelNode[] arguments;
  private final boolean resolved;

  Invocation(String function, List<Overload> overloads, List<CelNode> arguments, boolean resolved) {
    this.function = function;
    this.overloads = overloads.toArray(new Overload[0]);
    this.arguments = arguments.toArray(new CelNode[0]);
    this.resolved = resolved;
  }

  @Override
  public Value evaluate(CelFrame frame) {
    Value[] values = new Value[arguments.length];
    Value error = null;
    for (int i = 0; i < values.length; i++) {
      values[i] = frame.value(arguments[i]);
      if (error == null && values[i] instanceof ErrorValue) {
        error = values[i];
      }
      // cel-go evaluates both of two arguments, but of more it stops at the first error.
      if (error != null && i < values.length - 1 && values.length > 2) {
        return error;
      }
    }
    CallArguments call = new CallArguments(values, resolved, frame.meter, frame.inputs);
    for (int i = 0; error == null && i < overloads.length; i++) {
      if (overloads[i].accepts(values)) {
        return overloads[i].invoke(call);
      }
    }
    // A call that fails is charged all the same.
    overloads[0].charge(call);
    return error != null ? error : noSuchOverload(values);
  }

  private Value noSuchOverload(Value[] values) {
    if (UNTYPED_ERRORS.contains(function)) {
      return ErrorValue.NO_SUCH_OVERLOAD;
    }
    StringJoiner signature = new StringJoiner(", ", "no such overload: " + function + "(", ")");
    for (Value value : values) {
      signature.add(TypeValue.of(value).name());
    }
    return new ErrorValue(signature.toString());
  }
}
