package dev.fleetgate.policies.dialect.kyverno.classic;

import com.google.common.collect.ContiguousSet;
import dev.fleetgate.policies.dialect.kyverno.condition.Conditions;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableQuery;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.RuleOutcome;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@code foreach}: its loops run in turn, and the first element that fails ends them all. */
record ForEachCheck(List<Loop> loops) implements RuleCheck {
  private static final RuleResult NO_ELEMENT = RuleResult.skip("foreach found no element to check");

  /**
   * @param elementScope null to match patterns with each element that is a map
   */
  record Loop(
      VariableQuery list,
      @Nullable Boolean elementScope,
      RuleContext context,
      Conditions preconditions,
      RuleCheck body,
      int nesting) {}

  /** What the elements have said so far. */
  private static final class Tally {
    RuleResult result = NO_ELEMENT;
  }

  @Override
  public RuleResult run(LinkedRule rule, RuleVariables variables, @Nullable Value outer) {
    Tally tally = new Tally();
    for (Loop loop : loops) {
      List<Value> elements;
      try {
        Value listed = loop.list.evaluate(variables);
        elements = listed instanceof ListValue list ? list.items() : List.of(listed);
      } catch (VariableException error) {
        if (error.isLimit()) {
          return RuleResult.error("failed to evaluate the list of foreach", error);
        }
        continue;
      }
      Evaluation evaluation = variables.evaluation();
      evaluation.steps().take(elements.size());
      evaluation.forEach(
          ContiguousSet.closedOpen(0, elements.size()).asList(),
          index -> {
            if (!tally.result.objects() && !elements.get(index).isNull()) {
              RuleResult result = visit(loop, rule, variables, elements, index, outer);
              tally.result = result.outcome() == RuleOutcome.SKIP ? tally.result : result;
            }
          });
      if (tally.result.objects()) {
        break;
      }
    }
    return tally.result;
  }

  private static RuleResult visit(
      Loop loop,
      LinkedRule rule,
      RuleVariables variables,
      List<Value> elements,
      int index,
      @Nullable Value outer) {
    Value element = elements.get(index);
    boolean isMap = element instanceof MapValue;
    boolean scoped = loop.elementScope == null ? isMap : loop.elementScope;
    if (scoped && !isMap) {
      return RuleResult.error(
          "failed to process foreach: cannot use elementScope=true foreach rules for elements that are not maps");
    }
    RuleResult result =
        Preconditions.guard(
            loop.preconditions,
            variables.withElement(element, index, loop.nesting).withEntries(loop.context.entries()),
            inner -> loop.body.run(rule, inner, scoped ? element : outer));
    if (!result.objects()) {
      return result;
    }
    // Kyverno passes over an error on any element but the last, and policies rely on that.
    return !result.failed() && index < elements.size() - 1 && !result.overLimit()
        ? NO_ELEMENT
        : result.prefixed("validation failure: ");
  }

  @Override
  public RuleCheck link(LinkContext context) {
    return new ForEachCheck(
        loops.stream()
            .map(
                loop ->
                    new Loop(
                        loop.list,
                        loop.elementScope,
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
}
