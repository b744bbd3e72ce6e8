package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.budget.Steps;
import dev.fleetgate.policies.fact.Fact;
import dev.fleetgate.policies.fact.FactKey;
import dev.fleetgate.policies.fact.Facts;
import dev.fleetgate.policies.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.policy.Validation;
import dev.fleetgate.policies.policy.Validator;

/**
 * Judges one cluster's requests. Safe on any thread.
 *
 * @param ignoreUnavailable the cluster's {@code failurePolicy} is Ignore
 * @param observe never deny, warn or patch
 */
public record Engine(
    String cluster, PolicyIndex policies, boolean ignoreUnavailable, boolean observe) {
  private static final int STEPS_TO_MATCH = 10;

  public Outcome attempt(Phase phase, AdmissionRequest request, Facts facts, Steps steps) {
    Pass pass = new Pass(cluster, request, facts, new Allowance.Shared(steps));
    try {
      Tally tally = run(phase, pass);
      return pass.needs().isEmpty() ? tally.decision() : new Outcome.Needs(pass.needs());
    } catch (Steps.Exhausted exhausted) {
      return new Outcome.OutOfSteps();
    }
  }

  /**
   * Decides now, when there is no time or room for another attempt. A missing fact, and a policy
   * that the steps do not cover, are unavailable for the given cause.
   */
  public Decision conclude(
      Phase phase, AdmissionRequest request, Facts facts, long steps, String cause) {
    return run(phase, new Pass(cluster, request, facts, new Allowance.Last(steps, cause)))
        .decision();
  }

  private Tally run(Phase phase, Pass pass) {
    Tally tally = new Tally(ignoreUnavailable, observe);
    if (passesGate(pass, tally) && phase == Phase.VALIDATE) {
      validate(pass, tally);
    }
    return tally;
  }

  /** While the namespace is still to be fetched the policies run too, to gather their needs. */
  private boolean passesGate(Pass pass, Tally tally) {
    AdmissionRequest request = pass.request();
    if (!request.namespaced()) {
      return true;
    }
    FactKey key = FactKey.namespace(request.namespace());
    Fact namespace = pass.fact(key);
    if (namespace instanceof Fact.Absent) {
      tally.unknownNamespace(key.describe() + " is unknown to cluster \"" + cluster + "\"");
      return false;
    }
    if (namespace instanceof Fact.Unavailable unavailable) {
      tally.unavailable("the namespace check", pass.explain(key, unavailable));
      return ignoreUnavailable;
    }
    return true;
  }

  private void validate(Pass pass, Tally tally) {
    for (Placed<Validator> placed : policies.validators(pass.request().target())) {
      if (!placed.placement().covers(pass.request())) {
        continue;
      }
      Validator validator = placed.policy();
      Validation validation =
          pass.run(
              placed.placement(),
              evaluation -> {
                evaluation.steps().take(STEPS_TO_MATCH);
                return validator.validate(evaluation);
              },
              cause -> tally.undetermined(placed, cause, validator.canDeny()));
      if (validation != null) {
        tally.add(placed, validation);
      }
    }
  }
}
