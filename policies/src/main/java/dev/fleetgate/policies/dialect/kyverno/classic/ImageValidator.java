package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.image.ImageRequirement;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The validating half of a {@code verifyImages} rule. It verifies the images of the final object
 * itself, since an annotation can be forged and a later webhook can change an image.
 */
record ImageValidator(ImageRule rule) implements Validator, PolicyMatch.Delegating {
  private static final RuleResult NO_IMAGE = RuleResult.skip("it covers no new or changed image");

  record Part(ClassicRule<VerifyImagesBody> rule) implements PolicyPart.Standalone {
    @Override
    public Optional<Policy> link(LinkContext context) {
      return Optional.of(new ImageValidator(ImageRule.link(rule, context)));
    }
  }

  @Override
  public LinkedRule match() {
    return rule.head();
  }

  @Override
  public List<String> shortNames() {
    return match().head().policy().shortNames();
  }

  @Override
  public Requirements requirements() {
    return rule.requirements();
  }

  @Override
  public DenialFormat denialFormat() {
    return BlockedMessage.FORMAT;
  }

  @Override
  public boolean canDeny(Target target) {
    return canEverDeny();
  }

  @Override
  public boolean canEverDeny() {
    return rule.body().items().stream().anyMatch(item -> item.action().enforcesAnywhere());
  }

  @Override
  public boolean canWarn() {
    return match().head().policy().emitWarning();
  }

  @Override
  public boolean judgesOnlyChanges() {
    return true;
  }

  @Override
  public Optional<NotAuditable> notAuditable() {
    return match().notAuditable(rule.body().reads());
  }

  @Override
  public Validation validate(Evaluation evaluation) {
    // Several containers can have one image.
    Map<RuleResult, Boolean> objections = new LinkedHashMap<>();
    Consumer<RuleResult> ofWholeRule = error -> objections.put(error, enforcesAny(evaluation));
    RuleResult result =
        rule.run(
            evaluation,
            ofWholeRule,
            (covered, variables) -> {
              evaluation.forEach(covered, image -> check(image, variables, objections));
              return objections.keySet().stream()
                  .findFirst()
                  .orElse(covered.isEmpty() ? NO_IMAGE : RuleResult.PASS);
            });
    if (!result.objects()) {
      return Validation.NOTHING;
    } else if (!objections.containsKey(result)) {
      ofWholeRule.accept(result);
    }
    List<Finding> findings = new ArrayList<>();
    objections.forEach(
        (objection, enforces) ->
            match().finding(objection, () -> enforces, evaluation).ifPresent(findings::add));
    return new Validation(findings, List.of());
  }

  private boolean enforcesAny(Evaluation evaluation) {
    return rule.body().items().stream().anyMatch(item -> item.action().enforces(evaluation));
  }

  private void check(
      ImageRule.Covered covered, RuleVariables variables, Map<RuleResult, Boolean> objections) {
    boolean enforces = covered.item().action().enforces(variables.evaluation());
    ImageRequirement requirement = covered.item().requirement();
    RuleResult result;
    try {
      String failure = failure(covered, enforces, variables);
      if (failure == null) {
        return;
      }
      result = RuleResult.fail(failure);
    } catch (VariableException error) {
      result = RuleResult.error("failed to substitute variables", error);
    }
    objections.merge(result.at(requirement.location()), enforces, Boolean::logicalOr);
  }

  private @Nullable String failure(
      ImageRule.Covered covered, boolean enforces, RuleVariables variables) {
    ImageRequirement requirement = covered.item().requirement();
    ImageInfo image = covered.image();
    Evaluation evaluation = variables.evaluation();
    String failure =
        requirement.hasAttestors() ? requirement.failure(image, covered.reader(), variables) : null;
    if (failure != null) {
      return failure;
    } else if (requirement.reliesOnOthers() && !rule.isVerifiedInSet(image, evaluation)) {
      return "unverified image " + image.reference();
    }
    return image.digest().isEmpty() && requirement.digests().demandsDigest(evaluation, enforces)
        ? "missing digest for " + image.reference()
        : null;
  }
}
