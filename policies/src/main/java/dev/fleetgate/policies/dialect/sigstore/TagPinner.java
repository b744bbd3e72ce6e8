package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.dialect.shared.DigestPinner;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.patch.ImmutableFields;
import dev.fleetgate.policies.model.patch.JsonPatch;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.image.TagDigest;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Mutation;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Adds its digest to each tag that a ClusterImagePolicy is about to verify. */
record TagPinner(ImagePolicyMatch match) implements DigestPinner {
  record Part(ClusterImagePolicy policy) implements PolicyPart.Standalone {
    @Override
    public Optional<Policy> link(LinkContext context) {
      // A suite would count the change as a violation.
      return policy.pins() && context.purpose() != LinkContext.Purpose.TEST
          ? Optional.of(new TagPinner(ImagePolicyMatch.of(policy, context)))
          : Optional.empty();
    }
  }

  @Override
  public List<MatchRule> matchRules() {
    return match.policy().pinsOnlyPods()
        ? PodSpecKind.POD.matchRules().toList()
        : match.matchRules();
  }

  @Override
  public Requirements requirements() {
    return match.credentials().requirements(match.access());
  }

  /** It takes part in every round, since another mutator may add an image in any of them. */
  @Override
  public Mutation mutate(Evaluation evaluation, MapValue object) {
    AdmissionRequest request = evaluation.request();
    if (!match.policy().pins(PodSpecKind.of(request.target()).orElseThrow(), object)) {
      evaluation.tracer().excluded("it does not pin the tags of this workload");
      return new Mutation(object, List.of(), null);
    }
    List<Value> patch = new ArrayList<>();
    evaluation.forEach(
        match.candidates(evaluation, object, false),
        candidate -> {
          evaluation.tracer().matched();
          if (!candidate.kept() && !candidate.reference().hasDigest()) {
            RegistryAccess access = match.accessFor(candidate.image(), object, evaluation);
            TagDigest.resolve(evaluation, candidate.reference(), access, true)
                .ifPresent(resolved -> patch.add(candidate.image().pin(resolved.digest())));
          }
        });
    return new Mutation(
        patch.isEmpty() ? object : patched(object, patch, evaluation), List.of(), this);
  }

  private static MapValue patched(MapValue object, List<Value> patch, Evaluation evaluation) {
    try {
      MapValue pinned = JsonPatch.apply(object, ListValue.copyOf(patch), evaluation.steps());
      return ImmutableFields.restore(evaluation.request(), object, pinned, evaluation.steps());
    } catch (PatchException tooLarge) {
      // The validator refuses the tags that are left.
      return object;
    }
  }
}
