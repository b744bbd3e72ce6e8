package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.eval.RuleDefinition.Branch;
import dev.fleetgate.policies.language.rego.value.RegoOrdering;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The definitions of a complete rule or of a function, which must agree on one value. */
public final class SingleValue implements RegoNode {
  private final List<RuleDefinition> definitions;
  private final Choices choices;
  private final @Nullable RuleDefinition fallback;
  private final String conflict;

  /** The size of its frame, which starts with the arguments. */
  final int slots;

  public SingleValue(
      List<RuleDefinition> definitions, @Nullable RuleDefinition fallback, boolean function) {
    this.definitions = definitions;
    this.choices = new Choices(definitions);
    this.fallback = fallback;
    this.conflict =
        function
            ? "functions must not produce multiple outputs for same inputs"
            : "complete rules must not produce multiple outputs";
    this.slots =
        Math.max(
            RuleDefinition.slots(definitions),
            fallback == null ? 0 : RuleDefinition.slots(List.of(fallback)));
  }

  public List<RuleDefinition> definitions() {
    return definitions;
  }

  /** The {@code default} definition. */
  public @Nullable RuleDefinition fallback() {
    return fallback;
  }

  @Override
  public @Nullable Value evaluate(RegoFrame frame) {
    Value found = null;
    for (RuleDefinition definition : choices.of(frame)) {
      if (found == null || !repeats(definition, found, frame)) {
        Value value = solve(definition, frame);
        found = value == null ? found : agreed(found, value, definition, frame);
      }
    }
    return found == null && fallback != null ? solve(fallback, frame) : found;
  }

  private @Nullable Value solve(RuleDefinition definition, RegoFrame frame) {
    List<Branch> branches = definition.branches();
    for (int i = 0; i < branches.size(); i++) {
      Branch branch = branches.get(i);
      Value value;
      if (branch.body().forks() && !(branch.result() instanceof RegoNode.Constant)) {
        value = solveAll(branch, definition, frame);
      } else {
        value = branch.body().holds(frame) ? frame.read(branch.result()) : null;
      }
      if (value != null) {
        return value;
      }
    }
    return null;
  }

  private @Nullable Value solveAll(Branch branch, RuleDefinition definition, RegoFrame frame) {
    @Nullable Value[] found = new Value[1];
    branch
        .body()
        .solve(
            frame,
            solved -> {
              found[0] = agreed(found[0], solved.read(branch.result()), definition, solved);
              return false;
            });
    return found[0];
  }

  /** Whether the definition could only give the value that is known already. */
  private static boolean repeats(RuleDefinition definition, Value found, RegoFrame frame) {
    frame.meter.work(1);
    return definition.branches().size() == 1
        && definition.branches().get(0).result() instanceof RegoNode.Constant constant
        && RegoOrdering.equal(found, constant.value(), frame.meter);
  }

  private Value agreed(
      @Nullable Value found, Value value, RuleDefinition definition, RegoFrame frame) {
    if (found == null) {
      return value;
    }
    if (!RegoOrdering.equal(found, value, frame.meter)) {
      throw new Conflict(conflict, definition.position());
    }
    return found;
  }
}
