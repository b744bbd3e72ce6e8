package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.MismatchMessages;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import java.util.ArrayList;
import java.util.List;

/** What a ClusterImagePolicy's validator and its mutator share: which images they look at. */
record ImagePolicyMatch(
    ClusterImagePolicy policy,
    IncludedNamespaces namespaces,
    PullCredentials credentials,
    RegistryAccess access)
    implements PolicyMatch {
  /**
   * An image that the policy's globs may match.
   *
   * @param kept the old object of an update had it
   */
  record Candidate(WorkloadImage image, ImageReference reference, boolean kept) {}

  static ImagePolicyMatch of(ClusterImagePolicy policy, LinkContext context) {
    return new ImagePolicyMatch(
        policy,
        SigstoreEnvironment.of(context).namespaces(),
        PullCredentials.of(context),
        RegistryAccess.of(context));
  }

  @Override
  public String name() {
    return policy.name();
  }

  @Override
  public Location location() {
    return policy.location();
  }

  @Override
  public List<MatchRule> matchRules() {
    return policy.scope().matchRules();
  }

  @Override
  public boolean mayApplyTo(Target target) {
    return policy.scope().covers(target);
  }

  @Override
  public String mismatchReason(Target target) {
    return "it is not for " + MismatchMessages.action(target);
  }

  @Override
  public boolean mayApplyIn(String namespace) {
    return namespaces.selector().mayMatchNamespace(namespace);
  }

  /** The images to judge. Those that an update keeps are among them only if {@code withKept}. */
  List<Candidate> candidates(Evaluation evaluation, Value object, boolean withKept) {
    AdmissionRequest request = evaluation.request();
    ImageScope scope = policy.scope();
    if (!scope.selects(request.target(), object)) {
      evaluation.tracer().excluded("no selector in match selects the object's labels");
      return List.of();
    }
    WorkloadImages images = WorkloadImages.of(evaluation);
    boolean selectedBefore = scope.selects(request.target(), request.oldObject());
    List<Candidate> candidates = new ArrayList<>();
    for (WorkloadImage image : images.in(object, evaluation.steps())) {
      boolean kept = images.wasInOldObject(image, evaluation.steps());
      ImageReference reference = image.reference();
      if (reference != null
          && (!kept || withKept || !selectedBefore)
          && scope.mayMatch(reference, evaluation.steps())) {
        candidates.add(new Candidate(image, reference, kept));
      }
    }
    if (candidates.isEmpty()) {
      evaluation.tracer().excluded("the request brings no image that its globs match");
      return List.of();
    }
    return namespaces.include(evaluation) ? candidates : List.of();
  }

  RegistryAccess accessFor(WorkloadImage image, Value object, Evaluation evaluation) {
    return credentials.forPod(image.kind().podSpecOf(object), access, evaluation);
  }
}
