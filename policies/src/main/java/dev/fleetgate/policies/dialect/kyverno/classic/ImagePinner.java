package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.image.ImageException;
import dev.fleetgate.policies.dialect.kyverno.image.ImageReader;
import dev.fleetgate.policies.dialect.kyverno.image.ImageRequirement;
import dev.fleetgate.policies.dialect.kyverno.variable.ImageField;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.shared.DigestPinner;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.Mutation;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The mutating half of a {@code verifyImages} rule. It resolves each tag, verifies that digest and
 * writes it into the object. It leaves errors to the {@link ImageValidator}, which meets them too.
 */
record ImagePinner(ImageRule rule) implements DigestPinner {
  /** None for a rule that never adds a digest. */
  static List<PolicyPart> partsOf(ClassicRule<VerifyImagesBody> rule) {
    boolean generated = Autogen.isGenerated(rule.head().name());
    boolean pins =
        rule.body().items().stream()
            .anyMatch(
                item -> item.mayPin() && !(generated && item.requirement().digests().onlyPods()));
    PolicyPart.Standalone part =
        context -> Optional.of(new ImagePinner(ImageRule.link(rule, context)));
    return pins && rule.head().policy().admission() ? List.of(part) : List.of();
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
  public Mutation mutate(Evaluation sent, MapValue object) {
    Evaluation evaluation = sent.with(sent.request().withObject(object));
    Map<ImageField, String> pins = new LinkedHashMap<>();
    Set<RuleResult> failures = new LinkedHashSet<>();
    rule.run(
        evaluation,
        error -> {},
        (covered, variables) -> {
          List<ImageRule.Covered> enforced =
              covered.stream().filter(each -> each.item().action().enforces(evaluation)).toList();
          if (enforced.stream().noneMatch(each -> needsPin(each, evaluation))) {
            return RuleResult.NONE;
          }
          // Preconditions that read a tag may no longer hold afterwards, so all are verified now.
          evaluation.forEach(enforced, each -> pin(each, variables, pins, failures));
          return failures.stream()
              .findFirst()
              .orElse(pins.isEmpty() ? RuleResult.NONE : RuleResult.PASS);
        });
    if (!failures.isEmpty()) {
      // Where nothing is denied, the validator goes on to report the same.
      List<Finding> findings =
          failures.stream()
              .filter(each -> evaluation.isEnforced())
              .flatMap(each -> match().finding(each, () -> true, evaluation).stream())
              .toList();
      return new Mutation(object, findings, null);
    }
    MapValue pinned = object;
    for (Map.Entry<ImageField, String> pin : pins.entrySet()) {
      pinned = pin.getKey().replacedIn(pinned, pin.getValue(), evaluation.steps());
    }
    return new Mutation(pinned, List.of(), null);
  }

  private static boolean needsPin(ImageRule.Covered covered, Evaluation evaluation) {
    return covered.image().digest().isEmpty()
        && covered.item().requirement().digests().pins(evaluation.request());
  }

  private static void pin(
      ImageRule.Covered covered,
      RuleVariables variables,
      Map<ImageField, String> pins,
      Set<RuleResult> failures) {
    ImageRequirement requirement = covered.item().requirement();
    ImageInfo image = covered.image();
    boolean pinning = needsPin(covered, variables.evaluation());
    ImageReader reader = covered.reader().pinning(pinning);
    String failure;
    try {
      failure = requirement.hasAttestors() ? requirement.failure(image, reader, variables) : null;
      if (failure == null && pinning) {
        String digest = ImageRequirement.resolve(image, reader, variables.evaluation()).digest();
        pins.putIfAbsent(covered.field(), image.reference() + "@" + digest);
      }
    } catch (ImageException absent) {
      failure = "failed to update digest: " + absent.getMessage();
    } catch (VariableException leftToValidator) {
      return;
    }
    if (failure != null) {
      failures.add(RuleResult.fail(failure).at(requirement.location()));
    }
  }
}
