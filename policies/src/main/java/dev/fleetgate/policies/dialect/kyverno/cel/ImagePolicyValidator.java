package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.kyverno.image.DigestRule;
import dev.fleetgate.policies.dialect.kyverno.variable.ImageField;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Validator;
import dev.fleetgate.policies.spi.policy.Violation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The validating half of an ImageValidatingPolicy. It runs the validations on the final object, and
 * reads no annotation about an earlier result.
 *
 * @param actions of its findings, the strongest first
 */
record ImagePolicyValidator(ImagePolicy policy, List<Finding.Action> actions)
    implements Validator, PolicyMatch.Delegating {
  static ImagePolicyValidator link(ImagePolicy policy, List<String> actions, LinkContext context) {
    return new ImagePolicyValidator(
        policy, CelValidator.actionsOf(actions, context.purpose() == LinkContext.Purpose.AUDIT));
  }

  @Override
  public CelPolicyMatch match() {
    return policy.match();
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
  public boolean canDeny(Target target) {
    return canEverDeny();
  }

  @Override
  public boolean canEverDeny() {
    return actions.contains(Finding.Action.DENY);
  }

  @Override
  public boolean canWarn() {
    return actions.contains(Finding.Action.WARN);
  }

  @Override
  public boolean judgesOnlyChanges() {
    return true;
  }

  @Override
  public Optional<NotAuditable> notAuditable() {
    return match().notAuditable(policy.bodies().written().validations());
  }

  @Override
  public Validation validate(Evaluation evaluation) {
    ImagePolicy.Verdict verdict = policy.judge(evaluation, false);
    ValidatingBody.Failure failure =
        verdict.failure() != null ? verdict.failure() : missingDigest(verdict, evaluation);
    if (failure == null) {
      return verdict.excepted().isEmpty() ? Validation.NOTHING : excused(verdict.excepted());
    }
    return failure.asValidation(match().head(), actions, evaluation.tracer());
  }

  /** Each exception counts a hit for each of its images. */
  private Validation excused(Map<String, String> excepted) {
    List<Validation.Excused> excused = new ArrayList<>();
    excepted.forEach(
        (image, exemption) -> {
          Violation violation =
              new Violation("image " + Excerpts.shorten(image) + " is not verified", false);
          Finding finding =
              CelWording.finding(match().head(), actions.get(0), violation, location());
          excused.add(new Validation.Excused(finding, exemption));
        });
    return new Validation(List.of(), List.of(), excused);
  }

  /** A policy that adds digests cannot demand one for an image that it finds no field for. */
  private ValidatingBody.@Nullable Failure missingDigest(
      ImagePolicy.Verdict verdict, Evaluation evaluation) {
    DigestRule digests = policy.digests();
    if (verdict.resolved().isEmpty() || !digests.demandsDigest(evaluation, canEverDeny())) {
      return null;
    }
    Stream<String> images =
        digests.mutates()
            ? verdict.changed().stream().map(ImageField::image)
            : verdict.resolved().keySet().stream();
    return images
        .filter(verdict.resolved()::containsKey)
        .findFirst()
        .map(
            image ->
                new ValidatingBody.Failure(
                    new Violation("missing digest for " + image, false), location(), List.of()))
        .orElse(null);
  }
}
