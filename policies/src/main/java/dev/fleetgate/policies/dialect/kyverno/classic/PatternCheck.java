package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.pattern.PatternResult;
import dev.fleetgate.policies.dialect.kyverno.pattern.ResourcePattern;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@code pattern} or an {@code anyPattern}.
 *
 * @param compiled null if it has variables, and so is compiled for each request
 */
record PatternCheck(
    VariableTemplate template,
    boolean any,
    @Nullable List<ResourcePattern> compiled,
    RuleMessage message,
    Location location)
    implements RuleCheck {
  private static final RuleResult ON_DELETE = RuleResult.skip("patterns are not tried on DELETE");
  private static final RuleResult UNMET_ANCHOR =
      RuleResult.skip("a conditional or global anchor of its pattern does not hold");

  static PatternCheck read(Field field, boolean any, RuleMessage message) {
    for (Field pattern : any ? field.nonEmptyList() : List.of(field)) {
      ResourcePattern.check(pattern);
    }
    VariableTemplate template = VariableTemplate.compile(field.value());
    Value constant = template.constant();
    return new PatternCheck(
        template,
        any,
        constant == null ? null : compile(constant, any, Steps.unlimited()),
        message,
        field.location());
  }

  private static List<ResourcePattern> compile(Value written, boolean any, Steps steps) {
    List<Value> patterns = any ? written.items() : List.of(written);
    return patterns.stream().map(pattern -> ResourcePattern.compile(pattern, steps)).toList();
  }

  @Override
  public RuleResult run(LinkedRule rule, RuleVariables variables, @Nullable Value element) {
    Steps steps = variables.evaluation().steps();
    List<ResourcePattern> patterns;
    try {
      patterns = compiled != null ? compiled : compile(template.substitute(variables), any, steps);
    } catch (VariableException error) {
      return RuleResult.error("variable substitution failed", error).at(location);
    }
    Value object = element != null ? element : variables.evaluation().request().object();
    if (object.isNull()) {
      return ON_DELETE;
    }
    List<PatternResult> results = new ArrayList<>(patterns.size());
    boolean allSkipped = true;
    for (ResourcePattern pattern : patterns) {
      PatternResult result = pattern.match(object, steps);
      if (result.passed()) {
        return RuleResult.PASS;
      }
      results.add(result);
      allSkipped &= result.outcome() == PatternResult.Outcome.SKIP;
    }
    if (allSkipped) {
      return UNMET_ANCHOR;
    }
    if (any) {
      return RuleResult.fail(message.ofAnyPattern(results, variables)).at(location);
    }
    String text = message.ofPattern(results.get(0), variables);
    return results.get(0).outcome() == PatternResult.Outcome.FAIL
        ? RuleResult.fail(text).at(location)
        : RuleResult.error(text).at(location);
  }

  @Override
  public VariableReads reads() {
    return template.reads();
  }

  @Override
  public boolean ignoresDeletion() {
    return compiled != null;
  }
}
