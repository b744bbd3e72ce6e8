package dev.fleetgate.policies.language.rego.specialize;

import dev.fleetgate.policies.language.rego.eval.BodyStep;
import dev.fleetgate.policies.language.rego.eval.Document;
import dev.fleetgate.policies.language.rego.eval.Fields;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Constant;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Slot;
import dev.fleetgate.policies.language.rego.eval.RuleBody;
import dev.fleetgate.policies.language.rego.eval.Scan;
import dev.fleetgate.policies.language.rego.eval.SkippedMembers;
import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Specializes bodies.
 *
 * @param wantedKeys by a plain slot, the only key for which the solutions of a loop are wanted
 */
record BodySpecializer(SlotScope scope, Map<Integer, Value> wantedKeys) {
  /** How many copies of a body unrolling may make. */
  private static final int MAX_COPIES = 16;

  /** Fills the block, and returns what stands for the head in each of its solutions. */
  List<RegoNode> solutions(RuleBody body, List<RegoNode> head, DraftBody out) {
    List<RegoNode> results = new ArrayList<>();
    head.forEach(node -> results.add(node instanceof Constant ? node : scope.newSlot()));
    body(
        body,
        out,
        last -> {
          for (int i = 0; i < head.size(); i++) {
            RegoNode value = new TermSpecializer(scope).atom(head.get(i), last);
            if (last.copies == out.copies) {
              results.set(i, value);
            } else if (results.get(i) instanceof Slot slot) {
              last.add(new BodyStep.Bind(slot.index(), value));
            }
          }
        });
    return results;
  }

  /** {@code end} is given each block in which a solution ends. */
  private void body(RuleBody body, DraftBody out, Consumer<DraftBody> end) {
    List<BodyStep> checks = body.checks();
    out.saved += 1 + checks.size();
    for (BodyStep check : checks) {
      if (!step(check, out)) {
        out.fail();
        return;
      }
    }
    if (body.fork() == null) {
      end.accept(out);
    } else if (body.fork() instanceof Scan scan) {
      scope.program.descend();
      scan(scan, out, end);
      scope.program.ascend();
    } else {
      throw new Unspecializable();
    }
  }

  private void scan(Scan scan, DraftBody out, Consumer<DraftBody> end) {
    RegoNode collection =
        scan.collection() instanceof Document document
            ? scope.program.rule(document, WantedMembers.of(scan))
            : new TermSpecializer(scope).of(scan.collection(), out);
    Members members =
        collection instanceof Constant constant
            ? Members.of(constant.value(), scope.program.meter)
            : null;
    Value wanted = wantedKeys.get(scan.keySlot());
    if (collection == null) {
      out.fail();
    } else if (members != null && fitsUnrolled(members, out)) {
      unroll(scan, members, out, end);
    } else if (wanted != null) {
      lookUp(scan, collection, wanted, out, end);
    } else {
      int key = scan.keySlot() == Scan.NO_KEY ? Scan.NO_KEY : scope.rebind(scan.keySlot());
      int value = scope.rebind(scan.valueSlot());
      DraftBody rest = new DraftBody(out.copies);
      body(scan.rest(), rest, end);
      out.fork = new Scan(collection, key, value, rest.build());
    }
  }

  private boolean fitsUnrolled(Members members, DraftBody out) {
    return members.size() <= 1
        || ((long) members.size() * out.copies <= MAX_COPIES && scope.program.mayGrow());
  }

  private void unroll(Scan scan, Members members, DraftBody out, Consumer<DraftBody> end) {
    if (members.size() == 1) {
      visit(scan, members, 0, out, end);
      return;
    }
    List<RuleBody> bodies = new ArrayList<>();
    scope.forEachAlternative(
        IntStream.range(0, members.size()).boxed().toList(),
        position -> {
          DraftBody copy = new DraftBody(out.copies * members.size());
          visit(scan, members, position, copy, end);
          if (copy.isDroppable()) {
            out.saved += copy.saved;
          } else {
            bodies.add(copy.build());
          }
        });
    if (bodies.isEmpty()) {
      out.fail();
    } else {
      out.fork = new RuleBody.Alternatives(List.copyOf(bodies));
    }
  }

  private void visit(
      Scan scan, Members members, int position, DraftBody out, Consumer<DraftBody> end) {
    scope.bind(scan.keySlot(), new Constant(members.keyAt(position)));
    scope.bind(scan.valueSlot(), new Constant(members.valueAt(position)));
    body(scan.rest(), out, end);
  }

  private void lookUp(
      Scan scan, RegoNode collection, Value key, DraftBody out, Consumer<DraftBody> end) {
    RegoNode whole = scope.program.once(new SkippedMembers(collection));
    scope.bind(scan.keySlot(), new Constant(key));
    scope.bind(scan.valueSlot(), scope.store(new Fields(whole, List.of(key.text())), out));
    body(scan.rest(), out, end);
  }

  /** False if the step cannot hold. */
  private boolean step(BodyStep step, DraftBody out) {
    TermSpecializer terms = new TermSpecializer(scope);
    if (step instanceof BodyStep.Bind bind) {
      RegoNode value = terms.of(bind.node(), out);
      if (value != null) {
        scope.bind(bind.slot(), scope.store(value, out));
      }
      return value != null;
    } else if (step instanceof BodyStep.Truth truth) {
      RegoNode value = terms.of(truth.node(), out);
      if (value instanceof Constant constant) {
        return constant.value() != BoolValue.FALSE;
      }
      return value != null && add(new BodyStep.Truth(value), scope.frameSize(), out);
    } else if (step instanceof BodyStep.Equal equal) {
      List<RegoNode> sides = terms.all(List.of(equal.left(), equal.right()), out);
      return sides != null
          && add(new BodyStep.Equal(sides.get(0), sides.get(1)), scope.frameSize(), out);
    } else if (step instanceof BodyStep.Sized sized) {
      RegoNode value = terms.atom(sized.node(), out);
      return add(new BodyStep.Sized(value, sized.kind(), sized.size()), scope.frameSize(), out);
    } else if (step instanceof BodyStep.Not not) {
      return not(not, out);
    } else if (step instanceof BodyStep.Every every) {
      int outer = scope.frameSize();
      RegoNode domain = terms.atom(every.domain(), out);
      int key = scope.rebind(every.keySlot());
      int value = scope.rebind(every.valueSlot());
      DraftBody inner = new DraftBody(out.copies);
      body(every.body(), inner, last -> {});
      return add(new BodyStep.Every(domain, key, value, inner.build()), outer, out);
    }
    throw new Unspecializable();
  }

  private boolean not(BodyStep.Not not, DraftBody out) {
    int outer = scope.frameSize();
    DraftBody inner = new DraftBody(out.copies);
    body(not.body(), inner, last -> {});
    if (inner.isDroppable()) {
      out.saved += inner.saved;
      return true;
    }
    return add(new BodyStep.Not(inner.build()), outer, out);
  }

  /** Decides the step now, if it depends neither on the review nor on one of the outer slots. */
  boolean add(BodyStep step, int outerSlots, DraftBody out) {
    if (CodeSignature.ofStep(step, scope.program).isClosed(outerSlots)) {
      RegoNode holds = frame -> BoolValue.of(step.holds(frame));
      if (scope.program.fold(holds, scope.frameSize(), out) instanceof Constant constant) {
        return constant.value() == BoolValue.TRUE;
      }
    }
    out.add(step);
    return true;
  }
}
