package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.pattern.Anchor;
import dev.fleetgate.policies.dialect.kyverno.pattern.PatternResult;
import dev.fleetgate.policies.dialect.kyverno.pattern.ResourcePattern;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
  private static final Pattern LABEL_PATH =
      Pattern.compile("/metadata/(?:labels|annotations)/(?=.)");
  private static final RuleResult ON_DELETE = RuleResult.skip("patterns are not tried on DELETE");
  private static final RuleResult UNMET_ANCHOR =
      RuleResult.skip("a conditional or global anchor of its pattern does not hold");

  static PatternCheck read(Field field, boolean any, RuleMessage message) {
    for (Field pattern : any ? field.list() : List.of(field)) {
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

  /**
   * As in Kyverno, a wildcard key now stands for the label or annotation that failed. So one
   * forbidden key on the old object does not excuse another.
   */
  @Override
  public RuleCheck forOldObject(RuleVariables variables) {
    if (any) {
      return this;
    }
    Steps steps = variables.evaluation().steps();
    Value pattern;
    try {
      pattern = template.substitute(variables);
    } catch (VariableException error) {
      return this;
    }
    Value object = variables.evaluation().request().object();
    String path = ResourcePattern.compile(pattern, steps).match(object, steps).path();
    Matcher label = LABEL_PATH.matcher(path);
    if (!label.find()) {
      return this;
    }
    Value pinned = pin(pattern, false, path.substring(label.end(), path.length() - 1), steps);
    return pinned.equals(pattern)
        ? this
        : new PatternCheck(template, false, compile(pinned, false, steps), message, location);
  }

  private static Value pin(Value pattern, boolean isLabels, String failed, Steps steps) {
    steps.take(1);
    if (pattern instanceof MapValue map) {
      MapValue.Builder pinned = MapValue.builder();
      map.forEach(
          (written, member) -> {
            String key = Anchor.keyOf(written);
            Anchor anchor = Anchor.parse(written);
            if (isLabels && Wildcard.of(key).matches(failed, steps::take)) {
              pinned.put(
                  anchor == null ? failed : new Anchor(anchor.type(), failed).toString(), member);
            } else {
              pinned.put(
                  written,
                  pin(member, key.equals("labels") || key.equals("annotations"), failed, steps));
            }
          });
      return pinned.build();
    }
    return pattern instanceof ListValue
        ? ListValue.from(pattern.items(), item -> pin(item, false, failed, steps))
        : pattern;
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
