package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.kyverno.exception.PolicyExceptions;
import dev.fleetgate.policies.dialect.kyverno.image.ImageReader;
import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.dialect.shared.MatchConditions;
import dev.fleetgate.policies.language.cel.Activation;
import dev.fleetgate.policies.language.cel.CallSite;
import dev.fleetgate.policies.language.cel.CelResult;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.model.kubernetes.ImageDefaults;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.exemption.ExemptionCondition;
import dev.fleetgate.policies.spi.export.CelSource;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A PolicyException of {@code policies.kyverno.io}. One with {@code images} or {@code
 * allowedValues} lifts no ValidatingPolicy: the policy reads those from {@code exceptions}. One
 * with {@code images} lifts an ImageValidatingPolicy for those images alone.
 *
 * @param policies the kinds and names of its {@code policyRefs}
 */
record CelException(
    Set<PolicyPart.Id> policies,
    MatchConditions conditions,
    List<String> images,
    List<String> values)
    implements ExemptionCondition {

  static List<PolicyPart> read(Manifest manifest) {
    Field spec = manifest.root().get("spec").required();
    spec.keys("policyRefs", "matchConditions", "images", "allowedValues", "reportResult");
    spec.get("reportResult").oneOf(List.of("skip", "pass"));
    if (CelRefusals.refuseOutsideCalls(manifest, spec)) {
      return List.of();
    }
    Set<PolicyPart.Id> policies = new LinkedHashSet<>();
    for (Field reference : spec.get("policyRefs").nonEmptyList()) {
      Field name = reference.keys("kind", "name").get("name");
      if (!name.requiredString().isEmpty() && !KubernetesNames.isDnsSubdomain(name.string())) {
        name.error("must be the whole name of one policy");
      }
      String kind = reference.get("kind").requiredString();
      if (kind.endsWith("MutatingPolicy") && spec.value().at("matchConditions").items().isEmpty()) {
        reference.warn("is not lifted without matchConditions; add one, even if it is just true");
      }
      policies.add(new PolicyPart.Id(kind, name.string()));
    }
    Expressions expressions = KyvernoEnvironment.ofException();
    MatchConditions conditions = MatchConditions.read(spec.get("matchConditions"), expressions);
    for (CallSite call : expressions.compiler().calls(ClusterLibrary.FUNCTIONS::contains)) {
      CelRefusals.refuse(
          manifest,
          spec.get("matchConditions"),
          call.function(),
          "an exception can read only the request and its Namespace, but it calls "
              + call.function());
    }
    CelException exception =
        new CelException(
            policies,
            conditions,
            spec.get("images").strings(),
            spec.get("allowedValues").strings());
    List<String> globs = policies.stream().map(CelException::glob).toList();
    return List.of(PolicyExceptions.exemption(manifest, spec.get("policyRefs"), globs, exception));
  }

  /** A reference to a namespaced kind means the policies of that name in every namespace. */
  private static String glob(PolicyPart.Id policy) {
    return new CelPolicyHead.Identity(policy.kind(), "*", policy.name()).toString();
  }

  /** The exceptions that give a policy images or values. A tenant's reach only its own set. */
  static List<Exemption> allowancesOf(CelPolicyHead.Identity policy, LinkContext context) {
    return context.shared(Allowances.class, Allowances::of).all.stream()
        .filter(each -> ((CelException) each.condition()).names(policy))
        .toList();
  }

  private record Allowances(List<Exemption> all) {
    static Allowances of(LinkContext context) {
      return new Allowances(
          context.visible(Exemption.class).stream()
              .filter(each -> each.condition() instanceof CelException own && own.allowsValues())
              .toList());
    }
  }

  /** Those that are active and match the request. */
  static List<Exemption> matching(List<Exemption> allowances, Evaluation evaluation) {
    evaluation.steps().take(allowances.size());
    return allowances.stream()
        .filter(each -> each.isActive(evaluation.now()))
        .filter(each -> ((CelException) each.condition()).matches(evaluation))
        .toList();
  }

  /** The value of the variable {@code exceptions}. */
  static Value allowed(List<Exemption> matching, Steps steps) {
    List<String> images = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (Exemption each : matching) {
      CelException exception = (CelException) each.condition();
      steps.take(1L + exception.images.size() + exception.values.size());
      images.addAll(exception.images);
      values.addAll(exception.values);
    }
    return MapValue.builder()
        .put("allowedImages", ListValue.ofStrings(images))
        .put("allowedValues", ListValue.ofStrings(values))
        .build();
  }

  /**
   * Whether it lists the image. A digest can follow a listed tag, since another policy may have
   * added it, but must then be that tag's.
   */
  boolean lists(String image, ImageReader reader, Evaluation evaluation) {
    Steps steps = evaluation.steps();
    Predicate<String> listed =
        text -> images.stream().anyMatch(each -> Wildcard.matches(each, text, steps::take));
    int at = image.indexOf('@');
    return listed.test(image)
        || (at > 0
            && listed.test(image.substring(0, at))
            && ImageInfo.parse(image, ImageDefaults.STANDARD, steps::take)
                .filter(info -> reader.tagHasDigest(info, evaluation))
                .isPresent());
  }

  private boolean allowsValues() {
    return !images.isEmpty() || !values.isEmpty();
  }

  private boolean names(CelPolicyHead.Identity policy) {
    return policies.contains(new PolicyPart.Id(policy.kind(), policy.name()));
  }

  @Override
  public boolean canLift(Policy policy) {
    return policy instanceof PolicyMatch.Delegating delegating
        && delegating.match() instanceof CelPolicyMatch match
        && names(match.head().identity());
  }

  @Override
  public boolean holds(Policy policy, Evaluation evaluation) {
    return liftsWhole(policy)
        && matches(evaluation)
        && matching(allowancesFor(policy), evaluation).isEmpty();
  }

  /** As in Kyverno, the policy runs if one of these matches, even beside a plain exception. */
  private static List<Exemption> allowancesFor(Policy policy) {
    return policy instanceof CelValidator validator ? validator.links().allowances() : List.of();
  }

  /** In Kyverno, an exception without conditions lifts no MutatingPolicy. */
  private boolean liftsWhole(Policy policy) {
    if (policy instanceof ImagePolicyValidator || policy instanceof ImagePolicyPinner) {
      return images.isEmpty();
    }
    return policy instanceof Mutator ? !conditions.expressions().isEmpty() : !allowsValues();
  }

  /** A condition that cannot be evaluated does not hold. */
  private boolean matches(Evaluation evaluation) {
    Activation activation =
        new Activation(
            KyvernoInputs.ofException(evaluation),
            Activation.MATCH_CONDITIONS_BUDGET,
            evaluation.steps());
    for (Expression condition : conditions.expressions()) {
      if (!(activation.evaluate(condition) instanceof CelResult.Ok ok
          && ok.value() == BoolValue.TRUE)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String nativeForm(Policy policy) throws NotExportableException {
    if (!liftsWhole(policy)) {
      return CelSource.FALSE;
    } else if (!allowancesFor(policy).isEmpty()) {
      throw new NotExportableException(
          "it has both plain PolicyExceptions and some with images or allowedValues");
    } else if (conditions.expressions().isEmpty()) {
      return CelSource.TRUE;
    }
    throw new NotExportableException(
        "one of its PolicyExceptions has match conditions, and the API server would deny every"
            + " request for which those fail");
  }
}
