package dev.fleetgate.policies.dialect.kyverno.classic;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.Lists;
import dev.fleetgate.policies.dialect.kyverno.condition.Conditions;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableQuery;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.model.kubernetes.FieldMask;
import dev.fleetgate.policies.model.patch.JsonEquality;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code foreach} of a mutate rule. Each element patches the result of the one before, but
 * {@code request.object} follows only when a loop has ended.
 */
record ForEachMutation(List<Loop> loops) implements MutateBody {
  private static final String DESCENDING = "Descending";

  /** One item of the {@code foreach}. The outermost have the nesting 0. */
  record Loop(
      String source,
      VariableQuery list,
      boolean descending,
      RuleContext context,
      Conditions preconditions,
      MutateBody body,
      int nesting) {}

  /** What a loop's elements have made of the object so far. */
  private static final class Progress {
    MapValue object;
    @Nullable PatchException error;

    Progress(MapValue object) {
      this.object = object;
    }
  }

  static ForEachMutation read(Field foreach, RuleSource source, int nesting) {
    List<Loop> loops = new ArrayList<>();
    for (Field loop : foreach.list()) {
      loop.keys("list", "order", "context", "preconditions", MERGE, JSON_PATCH, FOREACH);
      String key = MutateBody.onlyKey(loop);
      if (key == null) {
        continue;
      }
      Field order = loop.get("order");
      loops.add(
          new Loop(
              loop.get("list").string(),
              source.query(loop.get("list")),
              // A merge puts its items first, so going backwards keeps the list's order.
              order.present()
                  ? order.oneOf(List.of("Ascending", DESCENDING)).equals(DESCENDING)
                  : key.equals(MERGE),
              RuleContext.read(loop.get("context"), source),
              source.conditions(loop.get("preconditions")),
              key.equals(FOREACH)
                  ? read(loop.get(FOREACH), source, nesting + 1)
                  : PatchTemplate.ofLoop(loop, key),
              nesting));
    }
    return new ForEachMutation(List.copyOf(loops));
  }

  @Override
  public MapValue apply(MapValue input, RuleVariables outer) throws PatchException {
    MapValue object = input;
    RuleVariables variables = outer;
    for (Loop loop : loops) {
      MapValue patched = run(loop, object, variables);
      if (!JsonEquality.same(object, patched, outer.evaluation().steps())) {
        object = patched;
        variables = variables.withObject(patched);
      }
    }
    return object;
  }

  private static MapValue run(Loop loop, MapValue object, RuleVariables variables)
      throws PatchException {
    List<Value> elements;
    try {
      Value listed = loop.list.evaluate(variables);
      elements = listed instanceof ListValue list ? list.items() : List.of(listed);
    } catch (VariableException error) {
      throw new PatchException(
          "failed to evaluate list " + loop.source + ": " + error.getMessage());
    }
    Evaluation evaluation = variables.evaluation();
    evaluation.steps().take(elements.size());
    List<Integer> indexes = ContiguousSet.closedOpen(0, elements.size()).asList();
    Progress progress = new Progress(object);
    evaluation.forEach(
        loop.descending ? Lists.reverse(indexes) : indexes,
        index -> {
          try {
            if (progress.error == null && !elements.get(index).isNull()) {
              RuleVariables inner = variables.withElement(elements.get(index), index, loop.nesting);
              progress.object = visit(loop, progress.object, inner, index);
            }
          } catch (PatchException error) {
            progress.error = error;
          }
        });
    if (progress.error != null) {
      throw progress.error.within("failed to mutate elements");
    }
    return progress.object;
  }

  private static MapValue visit(Loop loop, MapValue object, RuleVariables ofElement, int index)
      throws PatchException {
    RuleVariables variables = ofElement.withEntries(loop.context.entries());
    try {
      if (!loop.preconditions.evaluate(variables).holds()) {
        return object;
      }
    } catch (VariableException error) {
      throw new PatchException(
          "failed to evaluate mutate.foreach[" + index + "].preconditions: " + error.getMessage());
    }
    return loop.body.apply(object, variables);
  }

  @Override
  public MutateBody link(LinkContext context) {
    return new ForEachMutation(
        loops.stream()
            .map(
                loop ->
                    new Loop(
                        loop.source,
                        loop.list,
                        loop.descending,
                        loop.context.link(context),
                        loop.preconditions,
                        loop.body.link(context),
                        loop.nesting))
            .toList());
  }

  @Override
  public VariableReads reads() {
    return loops.stream()
        .flatMap(
            loop ->
                Stream.of(
                    loop.list.reads(),
                    loop.preconditions.reads(),
                    loop.context.reads(),
                    loop.body.reads()))
        .reduce(VariableReads.NONE, VariableReads::plus);
  }

  @Override
  public Requirements requirements() {
    return loops.stream()
        .flatMap(loop -> Stream.of(loop.context.requirements(), loop.body.requirements()))
        .reduce(Requirements.NONE, Requirements::and);
  }

  @Override
  public FieldMask computedFields() {
    return loops.stream()
        .map(loop -> loop.body.computedFields())
        .reduce(FieldMask.NONE, FieldMask::union);
  }
}
