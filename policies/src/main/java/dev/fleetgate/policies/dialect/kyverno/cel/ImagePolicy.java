package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.kyverno.context.GlobalContext;
import dev.fleetgate.policies.dialect.kyverno.image.DigestRule;
import dev.fleetgate.policies.dialect.kyverno.image.ImageException;
import dev.fleetgate.policies.dialect.kyverno.image.ImageReader;
import dev.fleetgate.policies.dialect.kyverno.image.RegistryCredentials;
import dev.fleetgate.policies.dialect.kyverno.variable.ImageField;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.shared.MatchConditions;
import dev.fleetgate.policies.dialect.shared.MatchResources;
import dev.fleetgate.policies.dialect.shared.Misconfiguration;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.RuleOutcome;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A linked ImageValidatingPolicy or NamespacedImageValidatingPolicy. {@link ImagePolicyPinner} and
 * {@link ImagePolicyValidator} both run it.
 */
record ImagePolicy(
    CelPolicyMatch match,
    Variants<ImagePolicyBody> bodies,
    DigestRule digests,
    ImageReader reader,
    KyvernoInputs.Links links,
    Requirements requirements) {
  private static final ResourceRule.Path EPHEMERAL =
      ResourceRule.Path.parse("pods/ephemeralcontainers");

  /**
   * @param failure null if the request passes, or is left out
   * @param changed the images that the request brings
   * @param resolved those of them that the result rests on and that have no digest, with the one
   *     that was checked
   * @param excepted the images that were left out, each with the name of its exception
   */
  record Verdict(
      ValidatingBody.@Nullable Failure failure,
      List<ImageField> changed,
      Map<String, String> resolved,
      Map<String, String> excepted) {
    static Verdict of(ValidatingBody.@Nullable Failure failure) {
      return new Verdict(failure, List.of(), Map.of(), Map.of());
    }
  }

  static List<PolicyPart> read(Manifest manifest) {
    CelPolicyHead head =
        withEphemeralContainers(
            CelPolicyHead.read(
                manifest,
                "validatingAdmissionPolicy",
                "validations",
                "validationActions",
                "auditAnnotations",
                "matchImageReferences",
                "images",
                "credentials",
                "attestors",
                "attestations",
                "validationConfigurations"));
    Field spec = manifest.root().get("spec");
    List<String> actions = CelValidator.readActions(spec);
    DigestRule digests =
        DigestRule.read(
            spec.get("validationConfigurations").keys("mutateDigest", "verifyDigest", "required"),
            manifest);
    RegistryCredentials credentials =
        RegistryCredentials.read(spec.get("credentials"), head.identity().namespace());
    if (CelRefusals.refuseOutsideCalls(manifest, spec)) {
      return List.of();
    }
    Variants<ImagePolicyBody> bodies =
        Variants.read(
            spec,
            head.controllers(),
            (written, template) -> written.mapText(template::inValidation),
            variant -> ImagePolicyBody.read(manifest, head, variant));
    if (bodies == null) {
      return List.of();
    }
    Function<LinkContext, ImagePolicy> link =
        context -> link(head, bodies, digests, credentials.link(context), context);
    PolicyPart.Standalone validator =
        context -> Optional.of(ImagePolicyValidator.link(link.apply(context), actions, context));
    PolicyPart.Standalone pinner =
        context -> Optional.of(new ImagePolicyPinner(link.apply(context)));
    boolean denies = CelValidator.actionsOf(actions, false).contains(Finding.Action.DENY);
    return digests.mutates() && denies && head.atAdmission()
        ? List.of(validator, pinner)
        : List.of(validator);
  }

  /** A policy for Pods also covers the containers that {@code kubectl debug} adds to them. */
  private static CelPolicyHead withEphemeralContainers(CelPolicyHead head) {
    MatchResources match = head.match();
    Stream<ResourceRule> included = forEphemeral(match.rules(), List.of("*", "CREATE", "UPDATE"));
    Stream<ResourceRule> excluded = forEphemeral(match.exclusions(), List.of("*", "UPDATE"));
    return head.withMatch(
        match.withRules(
            Stream.concat(match.rules().stream(), included).toList(),
            Stream.concat(match.exclusions().stream(), excluded).toList()));
  }

  private static Stream<ResourceRule> forEphemeral(
      List<ResourceRule> rules, List<String> operations) {
    return rules.stream()
        .filter(
            rule ->
                !Collections.disjoint(rule.groups(), List.of("", MatchRule.ANY))
                    && rule.resources().stream().anyMatch(path -> path.covers("pods", ""))
                    && !Collections.disjoint(rule.operations(), operations))
        .map(
            rule ->
                new ResourceRule(
                    List.of("UPDATE"),
                    List.of(""),
                    rule.versions(),
                    List.of(EPHEMERAL),
                    rule.scope(),
                    rule.names()));
  }

  private static ImagePolicy link(
      CelPolicyHead head,
      Variants<ImagePolicyBody> bodies,
      DigestRule digests,
      ImageReader reader,
      LinkContext context) {
    // A deletion brings no image.
    CelPolicyMatch match = CelPolicyMatch.link(head, true, context);
    GlobalContext globalContext = GlobalContext.of(context);
    return new ImagePolicy(
        match,
        context.purpose() == LinkContext.Purpose.AUDIT
            ? bodies.map(ImagePolicyBody::forStoredObjects)
            : bodies,
        digests,
        reader,
        new KyvernoInputs.Links(
            head.identity(),
            globalContext,
            CelException.allowancesOf(head.identity(), context),
            reader.forComputedNames()),
        bodies
            .all()
            .map(body -> body.requirements(globalContext, reader))
            .reduce(match.config().requirements(), Requirements::and));
  }

  /**
   * Runs the policy on the request's object.
   *
   * @param pins the caller adds the digests, and wants no verdict if there is none to add
   */
  Verdict judge(Evaluation evaluation, boolean pins) {
    try {
      if (!match.matches(evaluation)) {
        return Verdict.of(null);
      }
      ImagePolicyBody body = bodies.of(evaluation.request().target());
      KyvernoInputs inputs = KyvernoInputs.validating(evaluation, links);
      MatchConditions.Answer answer = body.validations().conditions(inputs);
      return answer.hold()
          ? judgeImages(body, inputs, pins)
          : Verdict.of(body.validations().unmatched(answer, evaluation.tracer()));
    } catch (Misconfiguration error) {
      return Verdict.of(ValidatingBody.Failure.error(error.reason(), match.location()));
    } catch (ImageException | VariableException error) {
      String cause = "failed to evaluate policy: " + error.getMessage();
      return Verdict.of(ValidatingBody.Failure.error(cause, match.location()));
    }
  }

  private Verdict judgeImages(ImagePolicyBody body, KyvernoInputs inputs, boolean pins)
      throws Misconfiguration {
    Evaluation evaluation = inputs.evaluation();
    ImageLists.OfRequest images = ImageLists.OfRequest.of(body, inputs);
    ImageLists all = images.all();
    ImageLists changed = demandsMore(body, images.old(), evaluation) ? all : images.changed();
    Set<String> brought = changed.distinct();
    if (brought.isEmpty() && !all.distinct().isEmpty()) {
      return skipped("the update changes no image", evaluation);
    }
    Map<String, String> excepted = excepted(brought, evaluation);
    Set<String> lifted = excepted.keySet();
    Verdict verdict =
        !lifted.isEmpty() && lifted.containsAll(brought)
            ? skipped("exceptions list all its images", evaluation)
            : check(body, inputs, all.except(lifted), changed.except(lifted), pins);
    return new Verdict(verdict.failure(), verdict.changed(), verdict.resolved(), excepted);
  }

  private static Verdict skipped(String reason, Evaluation evaluation) {
    evaluation.tracer().excluded(reason);
    evaluation.tracer().rule("", RuleOutcome.SKIP);
    return Verdict.of(null);
  }

  /**
   * Whether the images that an update keeps must be judged too. They must if the policy left the
   * old object out, or if a validation passed it without a registry and now does not, for a label
   * say.
   */
  private boolean demandsMore(ImagePolicyBody body, @Nullable ImageLists old, Evaluation evaluation)
      throws Misconfiguration {
    AdmissionRequest request = evaluation.request();
    if (old == null || !request.target().subResource().isEmpty()) {
      return false;
    }
    Evaluation after = evaluation.untraced();
    Evaluation before = after.with(request.withObject(request.oldObject()));
    KyvernoInputs ofOld = KyvernoInputs.validating(before, links);
    if (!match.matches(before) || !body.validations().conditions(ofOld).hold()) {
      return true;
    }
    try {
      ImageChecks offline = ImageChecks.offline(body, old, evaluation.steps());
      return body.validations()
          .passesOnly(ofOld.with(offline), KyvernoInputs.validating(after, links).with(offline));
    } catch (ImageException invalidOldImage) {
      return false;
    }
  }

  /** Those of the images that an exception lists, each with its name. */
  private Map<String, String> excepted(Set<String> images, Evaluation evaluation) {
    Map<String, String> excepted = new LinkedHashMap<>();
    for (Exemption exemption : CelException.matching(links.allowances(), evaluation)) {
      CelException exception = (CelException) exemption.condition();
      images.stream()
          .filter(
              image -> !excepted.containsKey(image) && exception.lists(image, reader, evaluation))
          .forEach(image -> excepted.put(image, exemption.name()));
    }
    return excepted;
  }

  private Verdict check(
      ImagePolicyBody body,
      KyvernoInputs inputs,
      ImageLists all,
      ImageLists changed,
      boolean pins) {
    Evaluation evaluation = inputs.evaluation();
    Set<String> toPin =
        changed.fields().stream()
            .map(ImageField::image)
            .filter(image -> pins && !image.contains("@"))
            .collect(Collectors.toSet());
    if (pins && toPin.isEmpty()) {
      return Verdict.of(null);
    }
    ImageLists first = body.indexesLists() ? all : changed;
    ImageChecks checks = new ImageChecks(body, reader, first, toPin, evaluation.steps());
    if (checks.skipsAll()) {
      return skipped("matchImageReferences matches no new image", evaluation);
    }
    ValidatingBody.Failure failure = body.validations().check(inputs.with(checks));
    if (failure != null && !first.byName().equals(all.byName())) {
      // An expression such as images.containers.exists(…) needs the whole list.
      checks = new ImageChecks(body, reader, all, toPin, evaluation.steps());
      failure = body.validations().check(inputs.with(checks));
    }
    Set<String> brought = changed.distinct();
    Map<String, String> resolved = new LinkedHashMap<>();
    checks
        .resolved()
        .forEach(
            (image, byDigest) -> {
              if (brought.contains(image) && !image.contains("@")) {
                resolved.put(image, byDigest.digest());
              }
            });
    return new Verdict(failure, changed.fields(), resolved, Map.of());
  }
}
