package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.builtin.Builtin;
import dev.fleetgate.policies.language.rego.value.PlainJson;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/** A function as {@code with} sees it, whether built in or defined by rules. */
public interface Callee {
  @Nullable Value call(Value[] arguments, RegoFrame caller);

  static Callee of(Builtin builtin) {
    if (builtin instanceof HostBuiltin host) {
      return (arguments, caller) ->
          caller.context.callHost(host.name(), PlainJson.of(arguments[0], caller.meter));
    }
    return (arguments, caller) -> builtin.call(arguments, caller.meter, caller.context.facts);
  }

  static Callee of(SingleValue function) {
    return (arguments, caller) -> {
      RegoFrame frame = caller.child(function.slots);
      System.arraycopy(arguments, 0, frame.slots, 0, arguments.length);
      return function.evaluate(frame);
    };
  }
}
