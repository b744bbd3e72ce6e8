package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.kyverno.match.KyvernoConfig;
import dev.fleetgate.policies.dialect.shared.MatchResources;
import dev.fleetgate.policies.dialect.shared.Misconfiguration;
import dev.fleetgate.policies.dialect.shared.Mismatches;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The requests to which a ValidatingPolicy or a MutatingPolicy applies.
 *
 * @param off it matches none, but is still listed, with what its audits need to read
 */
record CelPolicyMatch(
    String name, CelPolicyHead head, KyvernoConfig config, List<MatchRule> matchRules, boolean off)
    implements PolicyMatch {
  private static final MatchRule DELETIONS =
      MatchRule.ofResource(Set.of(Operation.DELETE), MatchRule.ANY, "*/*");

  static CelPolicyMatch link(CelPolicyHead head, boolean mutates, LinkContext context) {
    boolean off = !head.runsFor(context);
    List<MatchRule> rules = off ? List.of() : head.match().matchRules();
    Stream<MatchRule> unwanted = mutates ? Stream.of(DELETIONS) : Stream.empty();
    for (MatchRule excluded : Stream.concat(head.match().excluded(), unwanted).toList()) {
      rules = rules.stream().flatMap(rule -> rule.without(excluded).stream()).toList();
    }
    KyvernoConfig config = KyvernoConfig.of(context).forCelPolicies();
    config.warnIfIgnored(rules, head.location(), context);
    return new CelPolicyMatch(head.identity().toString(), head, config, config.narrow(rules), off);
  }

  @Override
  public Location location() {
    return head.location();
  }

  @Override
  public boolean mayApplyTo(Target target) {
    return !off && head.match().mayMatch(target) && config.mayApplyTo(target);
  }

  @Override
  public String mismatchReason(Target target) {
    if (off) {
      return "its evaluation.admission is not enabled";
    }
    return head.match().mayMatch(target)
        ? config.mismatchReason(target)
        : Mismatches.POLICY.rules(head.match(), target);
  }

  @Override
  public boolean mayApplyIn(String namespace) {
    return isOwn(namespace)
        && head.match().namespaceSelector().mayMatchNamespace(namespace)
        && config.mayApplyIn(namespace);
  }

  private boolean isOwn(String namespace) {
    return !head.identity().namespaced() || head.identity().namespace().equals(namespace);
  }

  Optional<NotAuditable> notAuditable(ValidatingBody body) {
    return head.inBackground()
        ? NotAuditable.of(matchRules).or(() -> body.checks().analysis().notAuditable())
        : Optional.of(new NotAuditable("its evaluation.background is not enabled", true));
  }

  /** Facts are read last. */
  boolean matches(Evaluation evaluation) throws Misconfiguration {
    if (!isOwn(evaluation.request().namespace())) {
      if (evaluation.tracer().wanted()) {
        evaluation.tracer().excluded("it applies only in namespace " + head.identity().namespace());
      }
      return false;
    }
    MatchResources match = forGeneratedName(head.match(), evaluation.request());
    return match.mayMatch(evaluation, Mismatches.POLICY)
        && config.admits(evaluation)
        && match.matchesVersion(evaluation, Mismatches.POLICY)
        && match.matchesNamespace(evaluation, Mismatches.POLICY);
  }

  /** Before an object has a name, one of the {@code resourceNames} may begin its generateName. */
  private static MatchResources forGeneratedName(MatchResources match, AdmissionRequest request) {
    if (!request.name().isEmpty()) {
      return match;
    }
    String prefix = request.object().at("metadata").at("generateName").text();
    UnaryOperator<ResourceRule> widen =
        rule ->
            rule.names().stream().anyMatch(prefix::startsWith)
                ? new ResourceRule(
                    rule.operations(),
                    rule.groups(),
                    rule.versions(),
                    rule.resources(),
                    rule.scope(),
                    Set.of())
                : rule;
    return match.withRules(
        match.rules().stream().map(widen).toList(),
        match.exclusions().stream().map(widen).toList());
  }
}
