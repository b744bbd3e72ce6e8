package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.kyverno.variable.ImageField;
import dev.fleetgate.policies.dialect.shared.DigestPinner;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Mutation;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.List;
import java.util.Set;

/**
 * The mutating half of an ImageValidatingPolicy. If the validations pass, it writes the digests
 * that they checked into the object.
 */
record ImagePolicyPinner(ImagePolicy policy) implements DigestPinner {
  @Override
  public CelPolicyMatch match() {
    return policy.match();
  }

  @Override
  public List<MatchRule> matchRules() {
    MatchRule pods = MatchRule.ofResource(Set.of(Operation.CREATE, Operation.UPDATE), "", "pods/*");
    return policy.digests().onlyPods()
        ? match().matchRules().stream().flatMap(rule -> pods.intersect(rule).stream()).toList()
        : match().matchRules();
  }

  @Override
  public Requirements requirements() {
    return policy.requirements();
  }

  @Override
  public List<String> shortNames() {
    return match().head().identity().shortNames();
  }

  @Override
  public DenialFormat denialFormat() {
    return CelWording.JOINED;
  }

  @Override
  public Mutation mutate(Evaluation sent, MapValue object) {
    Evaluation evaluation = sent.with(sent.request().withObject(object));
    if (!policy.digests().pins(evaluation.request())) {
      return new Mutation(object, List.of(), null);
    }
    ImagePolicy.Verdict verdict = policy.judge(evaluation, true);
    // Nothing is pinned after a failure, so the validator finds the same, and reports it.
    MapValue pinned = object;
    for (ImageField field : verdict.failure() == null ? verdict.changed() : List.<ImageField>of()) {
      String digest = verdict.resolved().get(field.image());
      if (digest != null) {
        pinned = field.replacedIn(pinned, field.image() + "@" + digest, evaluation.steps());
      }
    }
    return new Mutation(pinned, List.of(), null);
  }
}
