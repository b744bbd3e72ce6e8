package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.condition.Conditions;
import dev.fleetgate.policies.dialect.kyverno.context.UserRoles;
import dev.fleetgate.policies.dialect.kyverno.exception.PolicyExceptions;
import dev.fleetgate.policies.dialect.kyverno.match.RuleMatch;
import dev.fleetgate.policies.dialect.kyverno.podsecurity.PodSecurityExclusion;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.exemption.ExemptionCondition;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A PolicyException of the group {@code kyverno.io}, which names rules of classic policies. */
public final class ClassicException implements ExemptionCondition {
  private record Rules(String policy, List<Wildcard> names) {}

  /** A set's visible exceptions, by the policies that they name. */
  private record ByPolicy(Map<String, List<Exemption>> exceptions) {}

  private final List<Rules> rules;
  private final RuleMatch match;
  private final Conditions conditions;
  private final List<PodSecurityExclusion> controls;
  private final boolean background;

  private ClassicException(Field spec, List<Rules> rules, RuleSource source) {
    this.rules = rules;
    this.match = RuleMatch.ofException(spec.get("match").strict().required());
    this.conditions = source.conditions(withoutEmptyAny(spec.get("conditions")));
    this.controls = PodSecurityExclusion.readAll(spec.get("podSecurity").strict());
    this.background = PolicyOptions.onUnlessFalse(spec.get("background"));
  }

  /** An empty {@code any} never holds in a rule, but in an exception it asks for nothing. */
  private static Field withoutEmptyAny(Field conditions) {
    Field any = conditions.get("any");
    return any.present() && any.list().isEmpty()
        ? conditions.with("any", NullValue.NULL)
        : conditions;
  }

  /** An unknown key is an error here, since a typo must never widen an exception. */
  public static List<PolicyPart> read(Manifest manifest) {
    Field root = manifest.root();
    root.keys("apiVersion", "kind", "metadata", "spec", "status");
    root.get("apiVersion")
        .oneOf(List.of("kyverno.io/v2", "kyverno.io/v2beta1", "kyverno.io/v2alpha1"));
    Field spec = root.get("spec").required();
    spec.strict().keys("exceptions", "match", "conditions", "podSecurity", "background");
    Field match = spec.get("match");
    if (match.present()
        && match.value().at("any").items().isEmpty()
        && match.value().at("all").items().isEmpty()) {
      match.warn("has no filter under any or all, so this lifts nothing");
    }
    Field conditions = spec.get("conditions");
    conditions.strict().keys("any", "all");
    RuleSource source = new RuleSource(manifest.toString(), "", "");
    VariableTemplate template = source.template(conditions);
    template.refusals().forEach(reason -> source.refuse(conditions, "JMESPath", reason));
    template.syntaxErrors().forEach(conditions::error);
    List<Rules> rules = new ArrayList<>();
    List<String> globs = new ArrayList<>();
    for (Field item : spec.get("exceptions").nonEmptyList()) {
      String policy =
          item.strict().keys("policyName", "ruleNames").get("policyName").requiredString();
      if (Wildcard.isIn(policy)) {
        item.get("policyName").warn("takes no wildcards, so this lifts nothing");
      }
      List<String> names =
          item.get("ruleNames").nonEmptyList().stream().map(Field::string).toList();
      rules.add(new Rules(policy, names.stream().map(Wildcard::of).toList()));
      // Of generated rules whose names are cut short alike, the engine knows some by a longer name.
      names.forEach(
          name ->
              globs.add(
                  policy + "/" + name + (name.length() == RuleHead.MAX_NAME_LENGTH ? "*" : "")));
    }
    ClassicException exception = new ClassicException(spec, List.copyOf(rules), source);
    return List.of(PolicyExceptions.exemption(manifest, spec.get("exceptions"), globs, exception));
  }

  /** The exceptions of a rule's own set and of the fleet that name it. */
  static List<Exemption> naming(RuleHead rule, LinkContext context) {
    return context
        .shared(ByPolicy.class, ClassicException::index)
        .exceptions
        .getOrDefault(rule.policy().key(), List.of())
        .stream()
        .filter(each -> each.condition() instanceof ClassicException own && own.names(rule))
        .toList();
  }

  private static ByPolicy index(LinkContext context) {
    Map<String, List<Exemption>> byPolicy = new HashMap<>();
    for (Exemption exemption : context.visible(Exemption.class)) {
      if (exemption.condition() instanceof ClassicException exception) {
        exception.rules.stream()
            .map(Rules::policy)
            .distinct()
            .forEach(
                key -> byPolicy.computeIfAbsent(key, unused -> new ArrayList<>()).add(exemption));
      }
    }
    return new ByPolicy(byPolicy);
  }

  private boolean names(RuleHead rule) {
    return rules.stream()
        .filter(each -> each.policy.equals(rule.policy().key()))
        .anyMatch(each -> Wildcard.anyMatches(each.names, rule.name(), Steps.unlimited()::take));
  }

  @Override
  public boolean canLift(Policy policy) {
    LinkedRule rule = LinkedRule.of(policy);
    return rule != null && names(rule.head());
  }

  @Override
  public boolean holds(Policy policy, Evaluation evaluation) {
    LinkedRule rule = LinkedRule.of(policy);
    if (rule == null || !selects(evaluation)) {
      return false;
    }
    // One from a tenant must not probe, by its conditions, what a fleet's rule may read.

    RuleVariables base = rule.variables(evaluation);
    RuleVariables variables = rule.trusts(this) ? rule.withContext(base) : base;
    if (!conditionsHold(variables)) {
      return false;
    }
    if (policy instanceof ClassicValidator && rule.preconditionsErr(base)) {
      return false;
    }
    return controls.isEmpty()
        || !(policy instanceof ClassicValidator validator
            && validator.check() instanceof PodSecurityRuleCheck podSecurity)
        || podSecurity.isExcusedBy(this, rule, variables);
  }

  boolean matches(Evaluation evaluation, RuleVariables variables) {
    return selects(evaluation) && conditionsHold(variables);
  }

  private boolean selects(Evaluation evaluation) {
    return (background || !evaluation.request().stored()) && match.matches(evaluation);
  }

  /** Conditions that cannot be evaluated do not hold. */
  private boolean conditionsHold(RuleVariables variables) {
    try {
      return conditions.evaluate(variables).holds();
    } catch (VariableException error) {
      return false;
    }
  }

  @Override
  public String nativeForm(Policy policy) throws NotExportableException {
    if (!conditions.isEmpty()) {
      throw new NotExportableException(
          "one of its PolicyExceptions has conditions, which are not written in CEL");
    }
    return match.nativeForm(policy.matchRules());
  }

  /** The controls of Pod Security to which it is limited; none if it lifts whole rules. */
  List<PodSecurityExclusion> controls() {
    return controls;
  }

  Requirements requirements() {
    return conditions.reads().roles()
        ? match.requirements().and(UserRoles.REQUIREMENTS)
        : match.requirements();
  }
}
