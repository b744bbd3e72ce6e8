package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.image.TagDigest;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.MissingFact;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A ClusterImagePolicy's check: each image needs one of the authorities, and must then comply with
 * the policy's own Rego.
 *
 * @param afterMutation whether its mutator has had the request, so that a tag is a violation
 */
record AuthorityValidator(
    ImagePolicyMatch match,
    List<ImageAuthority> authorities,
    @Nullable ComplianceRule overall,
    boolean afterMutation)
    implements Validator, PolicyMatch.Delegating {
  @Override
  public boolean canDeny(Target target) {
    return canEverDeny();
  }

  @Override
  public boolean canEverDeny() {
    return match.policy().enforced();
  }

  @Override
  public boolean canWarn() {
    return !canEverDeny();
  }

  @Override
  public Requirements requirements() {
    return authorities.stream()
        .map(authority -> authority.requirements(match.access()))
        .reduce(match.credentials().requirements(match.access()), Requirements::and);
  }

  @Override
  public Validation validate(Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    boolean withKept =
        !request.oldObject().isNull()
            && match.policy().inputs().differ(request.oldObject(), request.object());
    Finding.Action action = canEverDeny() ? Finding.Action.DENY : Finding.Action.WARN;
    List<Finding> findings = new ArrayList<>();
    evaluation.forEach(
        match.candidates(evaluation, request.object(), withKept),
        candidate -> {
          List<ImageAuthority.Unsatisfied> failures = judge(candidate, evaluation);
          if (!failures.isEmpty()) {
            String summary =
                "failed policy: " + name().substring(ClusterImagePolicy.KIND.length() + 1);
            String details =
                failures.stream()
                    .map(ImageAuthority.Unsatisfied::reason)
                    .collect(Collectors.joining("; ", " ", ""));
            boolean error = failures.stream().anyMatch(ImageAuthority.Unsatisfied::error);
            findings.add(candidate.image().finding(action, summary, details, error, location()));
          }
        });
    return findings.isEmpty() ? Validation.NOTHING : new Validation(findings, List.of());
  }

  /** Empty if the image passes. */
  private List<ImageAuthority.Unsatisfied> judge(
      ImagePolicyMatch.Candidate candidate, Evaluation evaluation) {
    ClusterImagePolicy policy = match.policy();
    Value object = evaluation.request().object();
    RegistryAccess access = match.accessFor(candidate.image(), object, evaluation);
    ImageReference written = candidate.reference();
    Optional<ImageReference> image =
        policy.needsDigests()
            ? TagDigest.resolve(evaluation, written, access, false)
            : Optional.of(written);
    if (image.isEmpty()) {
      return failure("has a tag that the registry does not know");
    } else if (!policy.scope().matches(written, unused -> image.get(), evaluation.steps())) {
      return List.of();
    }
    evaluation.tracer().matched();
    List<ImageAuthority.Unsatisfied> failures =
        overall == null
            ? anyAuthority(image.get(), access, evaluation)
            : allAuthorities(overall, image.get(), access, evaluation);
    // The tag could move between this check and the pull.
    boolean unpinned =
        !written.hasDigest()
            && !candidate.kept()
            && afterMutation
            && evaluation.isEnforced()
            && policy.pins(candidate.image().kind(), object);
    return failures.isEmpty() && unpinned ? failure("must be an image digest") : failures;
  }

  /** One that is satisfied decides, even if the facts of another are unavailable. */
  private List<ImageAuthority.Unsatisfied> anyAuthority(
      ImageReference image, RegistryAccess access, Evaluation evaluation) {
    List<ImageAuthority.Unsatisfied> failures = new ArrayList<>();
    MissingFact firstMissing = null;
    for (ImageAuthority authority : authorities) {
      try {
        if (!(authority.judge(image, access, evaluation)
            instanceof ImageAuthority.Unsatisfied failure)) {
          return List.of();
        }
        failures.add(failure);
      } catch (MissingFact missing) {
        firstMissing = firstMissing == null ? missing : firstMissing;
      }
    }
    if (firstMissing != null) {
      throw firstMissing;
    }
    return failures;
  }

  private List<ImageAuthority.Unsatisfied> allAuthorities(
      ComplianceRule rule, ImageReference image, RegistryAccess access, Evaluation evaluation) {
    List<ImageAuthority.Unsatisfied> failures = new ArrayList<>();
    MapValue.Builder matches = MapValue.builder();
    evaluation.forEach(
        authorities,
        authority -> {
          ImageAuthority.Result result = authority.judge(image, access, evaluation);
          if (result instanceof ImageAuthority.Satisfied satisfied) {
            matches.put(authority.name(), satisfied.details());
          } else {
            failures.add((ImageAuthority.Unsatisfied) result);
          }
        });
    if (failures.size() == authorities.size()) {
      return failures;
    }
    RegoInputs inputs = match.policy().inputs();
    Optional<MapValue> configs = inputs.configsOf(image, access, evaluation);
    if (configs.isEmpty()) {
      return failure("lacks a manifest, so its configuration cannot be read");
    }
    Optional<ComplianceRule.Failure> objection =
        rule.check(inputs.build(matches.build(), configs.get(), evaluation.request()), evaluation);
    objection.ifPresent(
        own -> failures.add(new ImageAuthority.Unsatisfied(own.text(), own.error())));
    return objection.isEmpty() ? List.of() : failures;
  }

  private static List<ImageAuthority.Unsatisfied> failure(String reason) {
    return List.of(new ImageAuthority.Unsatisfied(reason, false));
  }
}
