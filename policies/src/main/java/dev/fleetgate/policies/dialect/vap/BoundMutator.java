package dev.fleetgate.policies.dialect.vap;

import dev.fleetgate.policies.dialect.shared.MatchConditions;
import dev.fleetgate.policies.dialect.shared.Misconfiguration;
import dev.fleetgate.policies.dialect.shared.Patcher;
import dev.fleetgate.policies.dialect.shared.PolicyInputs;
import dev.fleetgate.policies.model.kubernetes.FieldMask;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.patch.ApplyConfiguration;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.export.Exportable;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.Mutation;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Violation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** A MutatingAdmissionPolicy with one of its bindings. */
record BoundMutator(MutatingDefinition policy, BindingSpec binding, BindingScope match)
    implements Mutator, PolicyMatch.Delegating, Exportable {
  private static final Status FAILED = new Status(403, "Invalid");
  private static final MatchRule DELETIONS =
      MatchRule.ofResource(Set.of(Operation.DELETE), MatchRule.ANY, "*/*");

  @Override
  public List<MatchRule> matchRules() {
    return match.matchRules().stream().flatMap(rule -> rule.without(DELETIONS).stream()).toList();
  }

  @Override
  public boolean mayApplyTo(Target target) {
    return target.operation() != Operation.DELETE && match.mayApplyTo(target);
  }

  @Override
  public String mismatchReason(Target target) {
    return target.operation() == Operation.DELETE
        ? "a DELETE is never mutated"
        : match.mismatchReason(target);
  }

  @Override
  public Requirements requirements() {
    return match.requirements().and(Patcher.requirements(policy.patchers(), policy.spec().match()));
  }

  @Override
  public NativeForm nativeForm() throws NotExportableException {
    return match.nativeForm(
        policy.spec(),
        new NativeForm.Patches(policy.patchers().stream().map(Patcher::nativeForm).toList()));
  }

  @Override
  public FieldMask computedFields() {
    return policy.patchers().stream()
        .map(patcher -> patcher.expression().computedFields())
        .reduce(FieldMask.NONE, FieldMask::union);
  }

  /**
   * As in the API server there are two rounds at most. The second matches afresh and can fail, but
   * mutates only with the params that an IfNeeded policy ran with in the first.
   */
  @Override
  public Mutation mutate(Evaluation evaluation, MapValue object) {
    Set<String> ran = new HashSet<>();
    Mutation first = round(evaluation, object, ran::add);
    return new Mutation(
        first.object(),
        first.findings(),
        (again, changed) ->
            round(again, changed, param -> policy.reinvoked() && ran.contains(param)));
  }

  /** {@code mayRun} is asked with the name of each param for which the conditions hold. */
  private Mutation round(Evaluation evaluation, MapValue input, Predicate<String> mayRun) {
    MapValue object = input;
    List<Finding> failures = new ArrayList<>();
    try {
      for (Value params : match.runs(evaluation)) {
        MatchConditions.Answer conditions =
            policy.spec().conditions().evaluate(evaluation, object, params);
        if (conditions.error() != null) {
          failures.add(failure(FAILED, conditions.error(), policy.spec().location()));
        } else if (conditions.hold() && mayRun.test(StoredObjects.name(params))) {
          evaluation.tracer().matched();
          if (evaluation.tracer().wanted()) {
            evaluation.tracer().evidence().used(params);
          }
          object = patch(evaluation, object, params, failures);
        }
      }
    } catch (Misconfiguration error) {
      failures.add(failure(Status.FORBIDDEN, error.describe(), binding.location()));
    }
    if (!failures.isEmpty() && policy.spec().ignoreErrors()) {
      evaluation.tracer().ignored(failures.get(0).check());
    }
    return new Mutation(
        object,
        failures.isEmpty() || policy.spec().ignoreErrors() ? List.of() : failures.subList(0, 1),
        null);
  }

  /** A mutation that fails is skipped, and the others apply. */
  private MapValue patch(
      Evaluation evaluation, MapValue input, Value params, List<Finding> failures) {
    MapValue object = input;
    for (Patcher patcher : policy.patchers()) {
      Patcher.Patched patched =
          patcher.apply(
              evaluation,
              object,
              new PolicyInputs(evaluation, object, params),
              ApplyConfiguration::merge);
      object = patched.object();
      if (patched.error() != null) {
        failures.add(failure(FAILED, patched.error(), patcher.location()));
      }
    }
    return object;
  }

  private Finding failure(Status status, String cause, Location location) {
    String who = "policy '" + policy.spec().name() + "' with binding '" + binding.name() + "'";
    return new Finding(
        Finding.Action.DENY,
        status,
        new Violation(cause, true),
        who + " denied request: " + cause,
        who + " failed: " + cause,
        location);
  }
}
