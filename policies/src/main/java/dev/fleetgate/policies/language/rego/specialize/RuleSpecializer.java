package dev.fleetgate.policies.language.rego.specialize;

import dev.fleetgate.policies.language.rego.eval.BodyStep;
import dev.fleetgate.policies.language.rego.eval.Composites;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Constant;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Slot;
import dev.fleetgate.policies.language.rego.eval.RuleDefinition;
import dev.fleetgate.policies.language.rego.eval.RuleDefinition.Branch;
import dev.fleetgate.policies.language.rego.eval.Scan;
import dev.fleetgate.policies.language.rego.eval.SharedCall;
import dev.fleetgate.policies.language.rego.eval.SingleValue;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Specializes the definitions of rules and functions. */
record RuleSpecializer(SlotScope scope) {
  /**
   * The code of a document, for a frame of its own.
   *
   * @param wanted see {@link WantedMembers}
   * @param out is charged for what is dropped, and gets no steps
   */
  RegoNode rule(RegoNode code, Map<String, Value> wanted, DraftBody out) {
    if (code instanceof SingleValue single) {
      return single(single, out);
    } else if (code instanceof Composites.SetRule set) {
      return set(set, wanted, out);
    } else if (code instanceof Composites.ObjectRule object) {
      return new Composites.ObjectRule(definitions(object.definitions(), out));
    } else if (code instanceof Composites.Comprehension comprehension) {
      return new TermSpecializer(scope).comprehension(comprehension, out);
    } else if (code instanceof Constant) {
      return code;
    }
    throw new Unspecializable();
  }

  SingleValue single(SingleValue plain, DraftBody out) {
    List<RuleDefinition> definitions = definitions(plain.definitions(), out);
    RuleDefinition given = plain.fallback();
    List<RuleDefinition> fallback = given == null ? List.of() : definitions(List.of(given), out);
    return new SingleValue(definitions, fallback.isEmpty() ? null : fallback.get(0), true);
  }

  /** A call as part of the caller's block. Null if it is always undefined. */
  @Nullable RegoNode inline(SingleValue plain, DraftBody out) {
    int outer = scope.frameSize();
    SingleValue function = single(plain, out);
    List<RuleDefinition> definitions = function.definitions();
    if (function.fallback() != null
        || definitions.stream().anyMatch(definition -> definition.branches().size() > 1)) {
      return function;
    } else if (definitions.isEmpty()) {
      return null;
    }
    List<Branch> branches = definitions.stream().map(each -> each.branches().get(0)).toList();
    Branch first = branches.get(0);
    if (branches.size() == 1 && first.body().fork() == null) {
      if (!out.append(first.body())) {
        return null;
      }
      return first.result() instanceof RegoNode.Known known
          ? new Constant(known.value())
          : first.result();
    } else if (branches.stream().allMatch(branch -> isTrue(branch.result()))) {
      BodyStep any = new BodyStep.Any(branches.stream().map(Branch::body).toList());
      return new BodySpecializer(scope, Map.of()).add(any, outer, out) ? first.result() : null;
    }
    return function;
  }

  private static boolean isTrue(RegoNode node) {
    return node instanceof Constant constant && constant.value() == BoolValue.TRUE;
  }

  private RegoNode set(Composites.SetRule plain, Map<String, Value> wanted, DraftBody out) {
    List<Branch> branches = new ArrayList<>();
    scope.forEachAlternative(
        plain.branches(),
        branch -> add(branch, WantedMembers.keysIn(branch, wanted), false, branches, out));
    return new Composites.SetRule(
        List.copyOf(branches), branches.size() == 1 && filtersSet(branches.get(0)));
  }

  /** Whether it gives some of the members of another set rule, which are sorted already. */
  private static boolean filtersSet(Branch branch) {
    return branch.body().fork() instanceof Scan scan
        && scan.collection() instanceof SharedCall rule
        && rule.code().code() instanceof Composites.SetRule
        && scan.rest().fork() == null
        && branch.result() instanceof Slot result
        && result.index() == scan.valueSlot();
  }

  private List<RuleDefinition> definitions(List<RuleDefinition> plain, DraftBody out) {
    List<RuleDefinition> definitions = new ArrayList<>();
    scope.forEachAlternative(
        plain,
        definition -> {
          List<Branch> branches = new ArrayList<>();
          scope.forEachAlternative(
              definition.branches(), branch -> add(branch, Map.of(), true, branches, out));
          if (!branches.isEmpty()) {
            definitions.add(
                new RuleDefinition(
                    definition.position(), definition.member(), List.copyOf(branches)));
          }
        });
    return List.copyOf(definitions);
  }

  /** Adds the specialized branch, unless nothing is left of it. */
  private void add(
      Branch plain,
      Map<Integer, Value> wantedKeys,
      boolean mayExitEarly,
      List<Branch> branches,
      DraftBody out) {
    List<RegoNode> head = new ArrayList<>(plain.keys());
    head.add(plain.result());
    DraftBody body = new DraftBody(out.copies);
    List<RegoNode> values =
        new BodySpecializer(scope, wantedKeys).solutions(plain.body(), head, body);
    if (body.isDroppable()) {
      out.saved += body.saved;
      return;
    }
    RegoNode result = values.remove(values.size() - 1);
    if (mayExitEarly && result instanceof Constant known && !(plain.result() instanceof Constant)) {
      result = new RegoNode.Known(known.value());
    }
    branches.add(new Branch(body.build(), List.copyOf(values), result, 0));
  }
}
