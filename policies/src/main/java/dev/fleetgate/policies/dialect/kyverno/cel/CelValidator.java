package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.kyverno.context.GlobalContext;
import dev.fleetgate.policies.dialect.shared.Misconfiguration;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.export.Exportable;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.MissingFact;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A ValidatingPolicy or a NamespacedValidatingPolicy.
 *
 * @param actions of its findings, the strongest first
 */
record CelValidator(
    CelPolicyMatch match,
    Variants<ValidatingBody> bodies,
    List<Finding.Action> actions,
    KyvernoInputs.Links links,
    Requirements requirements,
    Optional<NotAuditable> notAuditable)
    implements Validator, PolicyMatch.Delegating, Exportable {

  static List<PolicyPart> read(Manifest manifest) {
    CelPolicyHead head =
        CelPolicyHead.read(
            manifest,
            "validatingAdmissionPolicy",
            "validations",
            "validationActions",
            "auditAnnotations");
    Field spec = manifest.root().get("spec");
    List<String> actions = readActions(spec);
    if (CelRefusals.refuseOutsideCalls(manifest, spec)) {
      return List.of();
    }
    Variants<ValidatingBody> bodies =
        Variants.read(
            spec,
            head.controllers(),
            (written, template) -> written.mapText(template::inValidation),
            variant -> ValidatingBody.read(manifest, head, variant));
    if (bodies == null) {
      return List.of();
    }
    PolicyPart.Standalone part = context -> Optional.of(link(head, bodies, actions, context));
    return List.of(part);
  }

  static List<String> readActions(Field spec) {
    return spec.get("validationActions").list().stream()
        .map(action -> action.required().oneOf(List.of("Deny", "Warn", "Audit")))
        .toList();
  }

  private static CelValidator link(
      CelPolicyHead head,
      Variants<ValidatingBody> bodies,
      List<String> actions,
      LinkContext context) {
    boolean auditing = context.purpose() == LinkContext.Purpose.AUDIT;
    CelPolicyMatch match = CelPolicyMatch.link(head, false, context);
    GlobalContext globalContext = GlobalContext.of(context);
    return new CelValidator(
        match,
        auditing ? bodies.map(ValidatingBody::forStoredObjects) : bodies,
        actionsOf(actions, auditing),
        new KyvernoInputs.Links(
            head.identity(),
            globalContext,
            CelException.allowancesOf(head.identity(), context),
            bodies.written().calls().imageReader(context)),
        bodies
            .all()
            .map(body -> body.calls().requirements(globalContext))
            .reduce(match.config().requirements(), Requirements::and),
        match.notAuditable(bodies.written()));
  }

  /** Kyverno can both deny and warn. An audit needs the violation only once. */
  static List<Finding.Action> actionsOf(List<String> written, boolean auditing) {
    boolean warns = written.contains("Warn");
    if (written.isEmpty() || written.contains("Deny")) {
      return warns && !auditing
          ? List.of(Finding.Action.DENY, Finding.Action.WARN)
          : List.of(Finding.Action.DENY);
    }
    return List.of(warns ? Finding.Action.WARN : Finding.Action.AUDIT);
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
  public List<String> shortNames() {
    return match.head().identity().shortNames();
  }

  @Override
  public DenialFormat denialFormat() {
    return CelWording.JOINED;
  }

  @Override
  public Validation validate(Evaluation evaluation) {
    KyvernoInputs inputs = KyvernoInputs.validating(evaluation, links);
    ValidatingBody.Failure failure = run(inputs);
    if (failure == null) {
      return inputs.allowancesRead().isEmpty() ? Validation.NOTHING : passedWithAllowances(inputs);
    }
    return failure.asValidation(match.head(), actions, evaluation.tracer());
  }

  /**
   * Finds the exception that let the request pass, so that it counts a hit. That is the last of the
   * shortest start of the list that is enough, which a binary search finds in few runs.
   */
  private Validation passedWithAllowances(KyvernoInputs inputs) {
    List<Exemption> allowances = inputs.allowancesRead();
    ValidatingBody.Failure failure = runWithOnly(List.of(), inputs);
    if (failure == null) {
      return Validation.NOTHING;
    }
    int tooFew = 0;
    int enough = allowances.size();
    while (tooFew + 1 < enough) {
      int middle = (tooFew + enough) >>> 1;
      if (runWithOnly(allowances.subList(0, middle), inputs) == null) {
        enough = middle;
      } else {
        tooFew = middle;
      }
    }
    Finding finding =
        CelWording.finding(match.head(), actions.get(0), failure.violation(), failure.location());
    return new Validation(
        List.of(),
        List.of(),
        List.of(new Validation.Excused(finding, allowances.get(enough - 1).name())));
  }

  /** The request has passed, so a fact that only this run needs must not hold it up. */
  private ValidatingBody.@Nullable Failure runWithOnly(
      List<Exemption> allowances, KyvernoInputs inputs) {
    try {
      return run(inputs.withAllowances(allowances));
    } catch (MissingFact missing) {
      return ValidatingBody.Failure.error(
          "it would have needed a fact that is not at hand", location());
    }
  }

  private ValidatingBody.@Nullable Failure run(KyvernoInputs inputs) {
    Evaluation evaluation = inputs.evaluation();
    try {
      return match.matches(evaluation)
          ? bodies.of(evaluation.request().target()).run(inputs)
          : null;
    } catch (Misconfiguration error) {
      return ValidatingBody.Failure.error(error.reason(), location());
    }
  }

  @Override
  public NativeForm nativeForm() throws NotExportableException {
    return NativeCelPolicy.ofValidator(match, bodies);
  }
}
