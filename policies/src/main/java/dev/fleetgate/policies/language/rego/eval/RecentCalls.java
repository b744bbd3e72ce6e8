package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.model.value.ExtensionValue;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * A function's last calls in one context, as templates often repeat a call where they could have
 * kept its value. Arguments are told apart by identity, which costs next to nothing.
 */
final class RecentCalls implements ExtensionValue {
  private static final int MAX_CALLS = 4;

  private final Value[] arguments;
  private final @Nullable Value result;
  private final @Nullable RecentCalls earlier;
  private final int count;

  private RecentCalls(Value[] arguments, @Nullable Value result, @Nullable RecentCalls earlier) {
    this.arguments = arguments;
    this.result = result;
    this.earlier = earlier;
    this.count = earlier == null ? 1 : earlier.count + 1;
  }

  /** The frame starts with the arguments. {@code function} is its index in the context's memo. */
  static @Nullable Value call(SingleValue code, int function, int arity, RegoFrame frame) {
    RecentCalls recent = frame.context.memo[function] instanceof RecentCalls calls ? calls : null;
    for (RecentCalls call = recent; call != null; call = call.earlier) {
      if (call.hasArguments(frame.slots, arity)) {
        return call.result;
      }
    }
    Value result = code.evaluate(frame);
    RecentCalls kept = recent == null || recent.count == MAX_CALLS ? null : recent;
    frame.context.memo[function] = new RecentCalls(frame.slots, result, kept);
    return result;
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean hasArguments(Value[] others, int arity) {
    for (int i = 0; i < arity; i++) {
      if (arguments[i] != others[i]) {
        return false;
      }
    }
    return true;
  }
}
