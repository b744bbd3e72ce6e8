package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.podsecurity.PodSecurityExclusion;
import dev.fleetgate.policies.dialect.kyverno.podsecurity.PodSecurityResult;
import dev.fleetgate.policies.dialect.kyverno.podsecurity.PodSecurityRule;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@code podSecurity}, with the exceptions that are limited to some of its controls. */
record PodSecurityRuleCheck(PodSecurityRule standard) implements RuleCheck {
  private static final RuleResult ON_DELETE = RuleResult.skip("podSecurity is not tried on DELETE");

  /** If exceptions excuse every control that fails, it fails still, and the engine lifts that. */
  @Override
  public RuleResult run(LinkedRule rule, RuleVariables variables, @Nullable Value element) {
    if (variables.evaluation().request().object().isNull()) {
      return ON_DELETE;
    }
    PodSecurityResult result = evaluate(rule, variables, List.of());
    if (result.outcome() == PodSecurityResult.Outcome.FAIL && !rule.exceptions().isEmpty()) {
      PodSecurityResult rest =
          evaluate(rule, variables, rule.matchingExceptions(variables.evaluation(), variables));
      boolean excused = rest.outcome() == PodSecurityResult.Outcome.EXCEPTED;
      result = excused ? result : rest;
    }
    return switch (result.outcome()) {
      case PASS, EXCEPTED -> RuleResult.PASS;
      case FAIL -> RuleResult.fail(result.message());
      case ERROR -> RuleResult.error(result.message());
    };
  }

  /**
   * Whether the Pod fails, but only controls that this exception or another of the rule's names.
   */
  boolean isExcusedBy(ClassicException exception, LinkedRule rule, RuleVariables variables) {
    Set<ClassicException> all = new LinkedHashSet<>(List.of(exception));
    all.addAll(rule.matchingExceptions(variables.evaluation(), variables));
    return evaluate(rule, variables, all).outcome() == PodSecurityResult.Outcome.EXCEPTED;
  }

  private PodSecurityResult evaluate(
      LinkedRule rule, RuleVariables variables, Collection<ClassicException> exceptions) {
    Evaluation evaluation = variables.evaluation();
    List<PodSecurityExclusion> controls = new ArrayList<>();
    exceptions.forEach(exception -> controls.addAll(exception.controls()));
    return standard.evaluate(
        rule.head().name(), evaluation.request().object(), controls, evaluation.steps());
  }

  @Override
  public VariableReads reads() {
    return VariableReads.NONE;
  }

  @Override
  public boolean ignoresDeletion() {
    return true;
  }
}
