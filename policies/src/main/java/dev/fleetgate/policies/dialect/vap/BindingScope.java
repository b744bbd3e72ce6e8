package dev.fleetgate.policies.dialect.vap;

import com.google.common.collect.Streams;
import dev.fleetgate.policies.dialect.shared.MatchResources;
import dev.fleetgate.policies.dialect.shared.Misconfiguration;
import dev.fleetgate.policies.dialect.shared.Mismatches;
import dev.fleetgate.policies.dialect.shared.ParamRef;
import dev.fleetgate.policies.dialect.shared.Params;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.UnsentResources;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The requests to which a policy applies through one binding, and the params that it then runs
 * with.
 */
record BindingScope(
    String name,
    Location location,
    MatchResources policy,
    MatchResources binding,
    List<MatchRule> matchRules,
    @Nullable Params params,
    Requirements requirements)
    implements PolicyMatch {
  private static final List<Value> WITHOUT_PARAMS = List.of(NullValue.NULL);

  static BindingScope of(PolicySpec policy, BindingSpec binding, List<MapValue> objects) {
    ObjectType type = policy.paramType();
    ParamRef reference = binding.paramRef();
    Params params = type == null || reference == null ? null : Params.of(type, reference, objects);
    Requirements asked = new Requirements(Set.of(), policy.requiredAccess());
    return new BindingScope(
        binding.policyName() + "/" + binding.name(),
        policy.location(),
        policy.match(),
        binding.match(),
        reachOf(policy.match(), binding.match()),
        params,
        params == null ? asked : asked.and(params.requirements()));
  }

  @Override
  public boolean mayApplyTo(Target target) {
    return !UnsentResources.isHiddenFromPolicies(target.requestResource())
        && policy.mayMatch(target)
        && binding.mayMatch(target);
  }

  @Override
  public String mismatchReason(Target target) {
    if (!policy.mayMatch(target)) {
      return Mismatches.POLICY.rules(policy, target);
    }
    return binding.mayMatch(target)
        ? "Kubernetes shows " + target.requestResource() + " to no admission policy"
        : Mismatches.BINDING.rules(binding, target);
  }

  private static List<MatchRule> reachOf(MatchResources policy, MatchResources binding) {
    List<MatchRule> rules =
        policy.matchRules().stream()
            .flatMap(
                own ->
                    binding.matchRules().stream()
                        .flatMap(bound -> intersect(policy, own, binding, bound).stream()))
            .distinct()
            .toList();
    Stream<MatchRule> exempt = UnsentResources.HIDDEN_FROM_POLICIES.stream();
    for (MatchRule excluded :
        Streams.concat(policy.excluded(), binding.excluded(), exempt).toList()) {
      rules = rules.stream().flatMap(rule -> rule.without(excluded).stream()).toList();
    }
    return rules;
  }

  /** With matchPolicy Equivalent, a policy or binding is not limited to the versions it lists. */
  private static Optional<MatchRule> intersect(
      MatchResources policy, MatchRule own, MatchResources binding, MatchRule bound) {
    if (binding.equivalent() && !own.versions().equals(MatchRule.ALL)) {
      return own.intersect(bound.withVersions(MatchRule.ALL));
    }
    return (policy.equivalent() && !bound.versions().equals(MatchRule.ALL)
            ? own.withVersions(MatchRule.ALL)
            : own)
        .intersect(bound);
  }

  @Override
  public boolean mayApplyIn(String namespace) {
    return policy.namespaceSelector().mayMatchNamespace(namespace)
        && binding.namespaceSelector().mayMatchNamespace(namespace);
  }

  /** The params of each run, or none if the request does not match. Facts are read last. */
  List<Value> runs(Evaluation evaluation) throws Misconfiguration {
    AdmissionRequest request = evaluation.request();
    boolean plainly = policy.matchesPlainly(request) && binding.matchesPlainly(request);
    if (!plainly && !matches(evaluation)) {
      return List.of();
    }
    return params == null ? WITHOUT_PARAMS : params.find(evaluation);
  }

  private boolean matches(Evaluation evaluation) throws Misconfiguration {
    return policy.mayMatch(evaluation, Mismatches.POLICY)
        && binding.mayMatch(evaluation, Mismatches.BINDING)
        && policy.matchesVersion(evaluation, Mismatches.POLICY)
        && binding.matchesVersion(evaluation, Mismatches.BINDING)
        && policy.matchesNamespace(evaluation, Mismatches.POLICY)
        && binding.matchesNamespace(evaluation, Mismatches.BINDING);
  }

  NativeForm nativeForm(PolicySpec spec, NativeForm.Body body) throws NotExportableException {
    return new NativeForm(
        new NativeForm.Resources(policy.nativeForm(), binding.nativeForm()),
        List.of(),
        params == null ? NativeForm.FixedParams.NONE : params.nativeForm(),
        spec.conditions().nativeForm(),
        spec.variables(),
        body,
        spec.ignoreErrors());
  }
}
