package dev.fleetgate.policies.language.rego.specialize;

import dev.fleetgate.policies.language.rego.eval.BodyStep;
import dev.fleetgate.policies.language.rego.eval.Fields;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Constant;
import dev.fleetgate.policies.language.rego.eval.RuleBody;
import dev.fleetgate.policies.model.value.StringValue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A body that is being made. */
final class DraftBody {
  /** How many times the unrolled loops around it have copied it. */
  final int copies;

  /** The work of the plain code that it stands for. */
  long saved;

  RuleBody.@Nullable Fork fork;

  private final List<BodyStep> checks = new ArrayList<>();
  private boolean dead;

  DraftBody(int copies) {
    this.copies = copies;
  }

  void add(BodyStep check) {
    checks.add(check);
  }

  /** Goes on with the steps of a body that has no fork. False if they end in a failure. */
  boolean append(RuleBody body) {
    List<BodyStep> steps = body.checks();
    checks.addAll(body.isDead() ? steps.subList(0, steps.size() - 1) : steps);
    saved += body.saved();
    return !body.isDead();
  }

  /**
   * Ends it with a step that cannot hold. The steps before that stay, unless they can neither raise
   * an error nor use much of the budget.
   */
  void fail() {
    dead = true;
    while (!checks.isEmpty() && isHarmless(checks.get(checks.size() - 1))) {
      checks.remove(checks.size() - 1);
    }
  }

  /** Whether it fails without doing anything. */
  boolean isDroppable() {
    return dead && checks.isEmpty();
  }

  RuleBody build() {
    List<BodyStep> all = new ArrayList<>(checks);
    if (dead) {
      all.add(BodyStep.FAIL);
    }
    return new RuleBody(all, fork, saved);
  }

  private static boolean isHarmless(BodyStep check) {
    if (check instanceof BodyStep.Bind bind) {
      return isPath(bind.node());
    } else if (check instanceof BodyStep.Truth truth) {
      return isPath(truth.node());
    } else if (check instanceof BodyStep.Equal equal) {
      return (isText(equal.left()) && isPath(equal.right()))
          || (isText(equal.right()) && isPath(equal.left()));
    }
    return false;
  }

  private static boolean isPath(RegoNode node) {
    return node instanceof Fields fields ? isPath(fields.base()) : SlotScope.isAtom(node);
  }

  private static boolean isText(RegoNode node) {
    return node instanceof Constant constant && constant.value() instanceof StringValue;
  }
}
