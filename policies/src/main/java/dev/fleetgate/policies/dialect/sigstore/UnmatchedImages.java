package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.MismatchMessages;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.TagDigest;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The controller's {@code no-match-policy}. It also objects to a name that it cannot parse, which
 * no policy could verify.
 *
 * @param policies all that its set sees
 * @param enforced false if none of the set's own policies can deny
 */
record UnmatchedImages(
    PolicyControllerConfig.NoMatch noMatch,
    List<ImagePolicyMatch> policies,
    boolean enforced,
    IncludedNamespaces namespaces,
    Location location)
    implements Validator {
  /** Each manifest that calls for the check has one of these, and the first of a set makes it. */
  record Part(Location location) implements PolicyPart.Standalone {
    @Override
    @SuppressWarnings("ReferenceEquality") // Manifests on one line have equal parts.
    public Optional<Policy> link(LinkContext context) {
      if (context.inSet(Part.class).get(0) != this) {
        return Optional.empty();
      }
      SigstoreEnvironment environment = SigstoreEnvironment.of(context);
      return Optional.of(
          new UnmatchedImages(
              environment.config().noMatch(),
              context.visible(ClusterImagePolicy.class).stream()
                  .map(policy -> ImagePolicyMatch.of(policy, context))
                  .toList(),
              context.inSet(ClusterImagePolicy.class).stream()
                  .anyMatch(ClusterImagePolicy::enforced),
              environment.namespaces(),
              location));
    }
  }

  @Override
  public String name() {
    return "no-match-policy";
  }

  @Override
  public List<MatchRule> matchRules() {
    return Stream.of(PodSpecKind.values()).flatMap(PodSpecKind::matchRules).toList();
  }

  @Override
  public boolean mayApplyTo(Target target) {
    return PodSpecKind.of(target).isPresent();
  }

  @Override
  public String mismatchReason(Target target) {
    return "it is not for " + MismatchMessages.action(target);
  }

  @Override
  public boolean mayApplyIn(String namespace) {
    return namespaces.selector().mayMatchNamespace(namespace);
  }

  @Override
  public boolean canDeny(Target target) {
    return canEverDeny();
  }

  @Override
  public boolean canEverDeny() {
    return enforced || noMatch == PolicyControllerConfig.NoMatch.DENY;
  }

  @Override
  public boolean canWarn() {
    return noMatch == PolicyControllerConfig.NoMatch.WARN || !canEverDeny();
  }

  @Override
  public Requirements requirements() {
    return policies.stream()
        .filter(match -> match.policy().scope().globs().stream().anyMatch(ImageGlob::namesDigest))
        .map(match -> match.credentials().requirements(match.access()))
        .reduce(Requirements.NONE, Requirements::and);
  }

  @Override
  public Validation validate(Evaluation evaluation) {
    if (!namespaces.include(evaluation)) {
      return Validation.NOTHING;
    }
    evaluation.tracer().matched();
    WorkloadImages images = WorkloadImages.of(evaluation);
    List<Finding> findings = new ArrayList<>();
    evaluation.forEach(
        images.in(evaluation.request().object(), evaluation.steps()),
        image -> {
          if (!images.wasInOldObject(image, evaluation.steps())) {
            judge(image, evaluation).ifPresent(findings::add);
          }
        });
    return findings.isEmpty() ? Validation.NOTHING : new Validation(findings, List.of());
  }

  private Optional<Finding> judge(WorkloadImage image, Evaluation evaluation) {
    ImageReference reference = image.reference();
    if (reference == null) {
      Finding.Action action = canEverDeny() ? Finding.Action.DENY : Finding.Action.WARN;
      return Optional.of(image.finding(action, "could not parse reference", "", false, location));
    }
    if (noMatch == PolicyControllerConfig.NoMatch.ALLOW
        || policies.stream().anyMatch(policy -> matches(policy, image, reference, evaluation))) {
      return Optional.empty();
    }
    Finding.Action action =
        noMatch == PolicyControllerConfig.NoMatch.DENY ? Finding.Action.DENY : Finding.Action.WARN;
    return Optional.of(image.finding(action, "no matching policies", "", false, location));
  }

  private static boolean matches(
      ImagePolicyMatch match,
      WorkloadImage image,
      ImageReference reference,
      Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    ImageScope scope = match.policy().scope();
    UnaryOperator<ImageReference> resolve =
        tag ->
            TagDigest.resolve(
                    evaluation, tag, match.accessFor(image, request.object(), evaluation), false)
                .orElse(tag);
    return scope.selects(request.target(), request.object())
        && scope.matches(reference, resolve, evaluation.steps());
  }
}
