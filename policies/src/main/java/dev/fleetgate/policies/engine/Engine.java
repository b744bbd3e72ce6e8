package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.ReadLog;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Evidence;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Validator;
import dev.fleetgate.policies.support.budget.StepSplitter;
import dev.fleetgate.policies.support.budget.Steps;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates one cluster's requests. Safe on any thread.
 *
 * @param ignoreUnavailable the cluster's {@code failurePolicy} is Ignore
 * @param observe never deny, warn or patch
 */
public record Engine(
    String cluster,
    Value labels,
    PolicyIndex policies,
    boolean ignoreUnavailable,
    boolean observe) {
  /**
   * Policies that can deny or mutate use the {@code decisive} steps, and the others the {@code
   * advisory}.
   */
  public Outcome attempt(EvaluationInput input, Steps decisive, Steps advisory) {
    return attempt(input, group -> group.decisive() ? decisive : advisory).outcome();
  }

  /** For a caller that keeps the groups' steps, time and lookups apart. */
  public Attempt attempt(EvaluationInput input, StepBudget budget) {
    EvaluationPass pass = new EvaluationPass(this, input, budget, null);
    run(pass);
    return pass.attempt();
  }

  /**
   * Decides now, when there is no time or room for another attempt. A missing fact, and a policy
   * that the steps do not cover, are unavailable for the given cause.
   */
  public Decision conclude(EvaluationInput input, long steps, String cause) {
    StepSplitter fleet = new StepSplitter(steps);
    StepSplitter tenants = new StepSplitter(steps);
    StepSplitter advisory = new StepSplitter(steps);
    StepBudget byGroup =
        group -> (group.isFleet() ? fleet : group.decisive() ? tenants : advisory).next();
    EvaluationPass pass = new EvaluationPass(this, input, StepBudget.last(byGroup, cause), null);
    run(pass);
    return pass.builder.decision();
  }

  /** False if the namespace check stopped the request. */
  boolean run(EvaluationPass pass) {
    Phase phase = pass.input.phase();
    PolicyIndex.Candidates candidates = policies.candidates(pass.request().target());
    NamespaceCheck check =
        phase == Phase.MUTATE ? candidates.onMutation() : candidates.onValidation();
    if (!checkNamespace(check, pass)) {
      return false;
    }
    switch (phase) {
      case MUTATE -> MutationRounds.run(candidates.mutators(), pass);
      case VALIDATE -> {
        for (int i = 0; i < candidates.validators().size(); i++) {
          validate(candidates.validators().get(i), candidates.canDeny().get(i), pass);
        }
      }
    }
    return true;
  }

  /** While the namespace is still to be fetched the policies run too, to gather their needs. */
  private boolean checkNamespace(NamespaceCheck check, EvaluationPass pass) {
    AdmissionRequest request = pass.request();
    if (!request.namespaced()) {
      return true;
    }
    FactKey key = FactKey.namespace(request.namespace());
    if (!check.appliesTo(request)) {
      // It is recorded all the same, so that the request can be replayed with its sets enforced.
      pass.prefetch(key);
      return true;
    }
    Fact namespace = pass.fact(key);
    if (namespace instanceof Fact.Absent) {
      pass.builder.unknownNamespace(pass.explainUnknown(key));
      return false;
    }
    if (namespace instanceof Fact.Unavailable unavailable) {
      pass.builder.unavailable(
          "the namespace check", pass.explain(key.describe(), unavailable.cause()));
      return ignoreUnavailable || pass.decisiveOpen();
    }
    return true;
  }

  private static void validate(
      ScopedPolicy<Validator> scoped, boolean canDeny, EvaluationPass pass) {
    Validator validator = scoped.policy();
    ExemptionMatch match = ExemptionMatch.of(scoped, canDeny, pass);
    if (match == null) {
      return;
    }
    Value object = pass.request().object();
    ResultCache.Turn turn = new ResultCache.Turn(scoped, object, object, 0);
    if (!match.dependsOnOwners()) {
      validate(scoped, turn, match, canDeny, null, pass);
      return;
    }
    ExemptionMatch.Settled<Validation> settled =
        match.settle(
            turn,
            canDeny,
            Validation.class,
            evaluation -> check(validator, evaluation),
            found -> !found.findings().isEmpty(),
            pass);
    if (settled.match() != null) {
      validate(scoped, turn, settled.match(), canDeny, settled.result(), pass);
    }
  }

  /** {@code tried} is what the validator has found already; null if it has yet to run. */
  private static void validate(
      ScopedPolicy<Validator> scoped,
      ResultCache.Turn turn,
      ExemptionMatch match,
      boolean canDeny,
      @Nullable Validation tried,
      EvaluationPass pass) {
    Validator validator = scoped.policy();
    Validation validation =
        pass.run(
            turn,
            canDeny && match.by() == null,
            Validation.class,
            evaluation -> {
              Validation found = tried != null ? tried : check(validator, evaluation);
              if (!found.findings().isEmpty()) {
                match.requireKnown();
              }
              return scoped.scope().noNewViolations() && match.by() == null
                  ? OldViolations.waive(validator, evaluation, found)
                  : found;
            });
    if (validation != null) {
      pass.builder.add(scoped, match, validation, validator.deniesOnce());
    }
  }

  private static Validation check(Validator validator, Evaluation evaluation) {
    Validation found = validator.validate(evaluation);
    if (evaluation.tracer().wanted()) {
      completeEvidence(validator, evaluation, found);
    }
    return found;
  }

  /** For a dialect that names no failed check, notes what the whole policy reads of the objects. */
  private static void completeEvidence(
      Validator validator, Evaluation evaluation, Validation found) {
    Evidence evidence = evaluation.tracer().evidence();
    if (!found.findings().isEmpty() && evidence.checks().isEmpty()) {
      ReadLog log = new ReadLog();
      AdmissionRequest request = evaluation.request();
      validator.validate(evaluation.with(request.watchedBy(log)));
      evidence.failed(found.findings().get(0).check(), "", NullValue.NULL, log);
    }
    evidence.close();
  }
}
