package dev.fleetgate.policies.language.rego.specialize;

import dev.fleetgate.policies.language.rego.eval.BodyStep;
import dev.fleetgate.policies.language.rego.eval.Composites;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Constant;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Slot;
import dev.fleetgate.policies.language.rego.eval.RuleBody;
import dev.fleetgate.policies.language.rego.eval.RuleDefinition.Branch;
import dev.fleetgate.policies.language.rego.eval.Scan;
import dev.fleetgate.policies.language.rego.syntax.Term.Shape;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Narrows a set rule to the members that a pattern can match. For {@code problems[{"msg": msg,
 * "field": "containers"}]}, a loop of the rule over {@code spec[field]} becomes a lookup of one
 * key. The pattern is still tested, so narrowing too little is harmless.
 */
final class WantedMembers {
  private WantedMembers() {}

  /** By name, the strings that the loop's pattern demands in a member of the rule. */
  static Map<String, Value> of(Scan scan) {
    Map<String, Value> wanted = new HashMap<>();
    for (BodyStep check : scan.rest().checks()) {
      if (check instanceof BodyStep.Equal equal
          && equal.left() instanceof Constant text
          && text.value() instanceof StringValue
          && equal.right() instanceof RegoNode.Index index
          && index.collection() instanceof Slot member
          && member.index() == scan.keySlot()
          && index.key() instanceof Constant key
          && key.value() instanceof StringValue name) {
        wanted.put(name.value(), text.value());
      } else if (!takesApart(check)) {
        break;
      }
    }
    return Map.copyOf(wanted);
  }

  private static boolean takesApart(BodyStep check) {
    return check instanceof BodyStep.Sized
        || (check instanceof BodyStep.Bind bind
            && bind.node() instanceof RegoNode.Index index
            && index.collection() instanceof Slot
            && index.key() instanceof Constant);
  }

  /** By slot, what the variables of the branch's head must be to give those members. */
  static Map<Integer, Value> keysIn(Branch branch, Map<String, Value> wanted) {
    List<RegoNode> parts = wanted.isEmpty() ? List.of() : headOf(branch);
    Map<Integer, Value> keys = new HashMap<>();
    Set<String> names = new HashSet<>();
    for (int i = 0; i < parts.size(); i += 2) {
      if (!(parts.get(i) instanceof Constant key
          && key.value() instanceof StringValue name
          && names.add(name.value()))) {
        // This key may replace an earlier one.
        return Map.of();
      }
      Value value = wanted.get(name.value());
      if (value != null && parts.get(i + 1) instanceof Slot slot) {
        keys.put(slot.index(), value);
      }
    }
    return keys;
  }

  /** The keys and values of a head that is an object; otherwise none. */
  private static List<RegoNode> headOf(Branch branch) {
    RuleBody last = branch.body();
    while (last.fork() instanceof Scan scan) {
      last = scan.rest();
    }
    for (BodyStep check : last.checks()) {
      if (check instanceof BodyStep.Bind bind
          && branch.result() instanceof Slot result
          && bind.slot() == result.index()
          && bind.node() instanceof Composites.Literal head
          && head.shape() == Shape.OBJECT) {
        return head.parts();
      }
    }
    return List.of();
  }
}
