package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.dialect.kyverno.mutation.PatchNode.Mapping;
import dev.fleetgate.policies.dialect.kyverno.mutation.PatchNode.Sequence;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;

/**
 * Takes the conditions out of a resolved patch, and with them each map or list that they leave
 * empty. As in Kyverno, a map that was written empty goes too.
 */
final class AnchorRemover {
  private final Steps steps;

  AnchorRemover(Steps steps) {
    this.steps = steps;
  }

  /** An anchor at the top level that has something left under it keeps its brackets. */
  void stripRoot(Mapping patch) {
    patch.members().removeIf(member -> strip(member.value(), member.isConditional()));
  }

  /** Whether nothing is left of the node. A scalar goes if it is the value of a condition. */
  boolean strip(PatchNode node, boolean condition) {
    steps.take(2);
    if (node instanceof Mapping map) {
      return stripMap(map);
    }
    return node instanceof Sequence list ? stripList(list.items()) : condition;
  }

  private boolean stripMap(Mapping map) {
    map.members().removeIf(member -> strip(member.value(), member.isConditional()));
    map.members().replaceAll(member -> member.isConditional() ? member.withoutAnchor() : member);
    return map.members().isEmpty();
  }

  /**
   * Kyverno removes by positions that its first removal outdates, so with two anchored items it
   * crashes, or empties the object's list. Here each of them goes.
   */
  private boolean stripList(List<PatchNode> items) {
    return items.removeIf(item -> item.hasAnchor(anchor -> true, steps) || strip(item, false))
        && items.isEmpty();
  }
}
