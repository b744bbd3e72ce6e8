package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call of shared code. Without arguments, it is a rule's value. */
public final class SharedCall implements RegoNode {
  private final SharedCode code;
  private final RegoNode[] arguments;
  private final boolean readsReview;

  public SharedCall(SharedCode code, List<RegoNode> arguments, boolean readsReview) {
    this.code = code;
    this.arguments = arguments.toArray(new RegoNode[0]);
    this.readsReview = readsReview;
  }

  public SharedCode code() {
    return code;
  }

  public List<RegoNode> arguments() {
    return List.of(arguments);
  }

  public boolean readsReview() {
    return readsReview;
  }

  @Override
  public @Nullable Value evaluate(RegoFrame caller) {
    if (arguments.length == 0) {
      return caller.context.results.rule(code, caller);
    }
    Value[] values = new Value[arguments.length];
    return caller.evaluate(arguments, values)
        ? caller.context.results.call(code, values, caller)
        : null;
  }
}
