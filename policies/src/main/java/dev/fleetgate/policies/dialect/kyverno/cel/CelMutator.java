package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.kyverno.context.GlobalContext;
import dev.fleetgate.policies.dialect.shared.MatchConditions;
import dev.fleetgate.policies.dialect.shared.Misconfiguration;
import dev.fleetgate.policies.dialect.shared.Patcher;
import dev.fleetgate.policies.model.kubernetes.FieldMask;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.patch.ApplyConfiguration;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.export.Exportable;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Mutation;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.RuleOutcome;
import dev.fleetgate.policies.spi.policy.Violation;
import java.util.List;
import java.util.Optional;

/**
 * A MutatingPolicy or a NamespacedMutatingPolicy. It runs once for each call, as in Kyverno's
 * webhook, and changes nothing if a mutation fails.
 */
record CelMutator(
    CelPolicyMatch match,
    Variants<MutatingBody> bodies,
    KyvernoInputs.Links links,
    Requirements requirements,
    boolean wantsReinvocation)
    implements Mutator, PolicyMatch.Delegating, Exportable {

  static List<PolicyPart> read(Manifest manifest) {
    CelPolicyHead head =
        CelPolicyHead.read(
            manifest,
            "mutatingAdmissionPolicy",
            "mutations",
            "reinvocationPolicy",
            "targetMatchConstraints");
    Field spec = manifest.root().get("spec");
    boolean again =
        spec.get("reinvocationPolicy").oneOf(List.of("Never", "IfNeeded")).equals("IfNeeded");
    if (refuseExistingObjects(manifest, spec) || CelRefusals.refuseOutsideCalls(manifest, spec)) {
      return List.of();
    }
    Variants<MutatingBody> bodies =
        Variants.read(
            spec,
            head.controllers(),
            MutatingBody::rewrite,
            variant -> MutatingBody.read(manifest, head, variant));
    if (bodies == null) {
      return List.of();
    }
    PolicyPart.Standalone part = context -> Optional.of(link(head, bodies, again, context));
    return List.of(part);
  }

  private static boolean refuseExistingObjects(Manifest manifest, Field spec) {
    Field existing = spec.get("evaluation").get("mutateExisting");
    Field targets = spec.get("targetMatchConstraints");
    boolean enabled = CelPolicyHead.isEnabled(existing, false);
    if (!enabled && targets.value().at("resourceRules").items().isEmpty()) {
      return false;
    }
    CelRefusals.refuse(
        manifest,
        enabled ? existing : targets,
        enabled ? "mutateExisting" : "targetMatchConstraints",
        "Fleetgate changes only the object of a request");
    return true;
  }

  private static CelMutator link(
      CelPolicyHead head,
      Variants<MutatingBody> bodies,
      boolean wantsReinvocation,
      LinkContext context) {
    CelPolicyMatch match = CelPolicyMatch.link(head, true, context);
    GlobalContext globalContext = GlobalContext.of(context);
    Requirements requirements =
        bodies
            .all()
            .map(body -> body.calls().requirements(globalContext))
            .reduce(match.config().requirements(), Requirements::and)
            .and(Patcher.requirements(bodies.written().patchers(), head.match()));
    return new CelMutator(
        match,
        bodies,
        new KyvernoInputs.Links(
            head.identity(),
            globalContext,
            List.of(),
            bodies.written().calls().imageReader(context)),
        requirements,
        wantsReinvocation);
  }

  @Override
  public boolean mayApplyTo(Target target) {
    return target.operation() != Operation.DELETE && match.mayApplyTo(target);
  }

  @Override
  public String mismatchReason(Target target) {
    return target.operation() == Operation.DELETE
        ? "a DELETE is never mutated"
        : match.mismatchReason(target);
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
  public FieldMask computedFields() {
    return bodies
        .all()
        .flatMap(body -> body.patchers().stream())
        .map(patcher -> patcher.expression().computedFields())
        .reduce(FieldMask.NONE, FieldMask::union);
  }

  @Override
  public Mutation mutate(Evaluation evaluation, MapValue input) {
    try {
      // Selectors see the labels that earlier mutators have added.
      if (!match.matches(evaluation.with(evaluation.request().withObject(input)))) {
        return new Mutation(input, List.of(), null);
      }
    } catch (Misconfiguration error) {
      return failed(evaluation, input, error.reason(), location());
    }
    MutatingBody body = bodies.of(evaluation.request().target());
    KyvernoInputs inputs = KyvernoInputs.mutating(evaluation, links, input);
    MatchConditions.Answer answer = body.conditions().evaluate(evaluation, inputs);
    if (answer.error() != null) {
      return failed(evaluation, input, answer.error(), location());
    } else if (!answer.hold()) {
      evaluation.tracer().rule("", RuleOutcome.SKIP);
      return new Mutation(input, List.of(), null);
    }
    evaluation.tracer().matched();
    MapValue object = input;
    for (Patcher patcher : body.patchers()) {
      inputs.setObject(object);
      Patcher.Patched patched =
          patcher.apply(evaluation, object, inputs, ApplyConfiguration::mergeUnstructured);
      if (patched.error() != null) {
        return failed(evaluation, input, patched.error(), patcher.location());
      }
      object = patched.object();
    }
    evaluation.tracer().rule("", RuleOutcome.PASS);
    return new Mutation(object, List.of(), null);
  }

  /**
   * An error on a controller never denies. Autogen leaves parts of a policy as they were written
   * for a Pod, so they would fail for every controller; and the Pods are still mutated.
   */
  private Mutation failed(Evaluation evaluation, MapValue input, String cause, Location location) {
    evaluation.tracer().rule("", RuleOutcome.ERROR);
    if (match.head().ignoreErrors() || bodies.isGenerated(evaluation.request().target())) {
      evaluation.tracer().ignored(location);
      return new Mutation(input, List.of(), null);
    }
    Violation violation = new Violation(cause, true);
    return new Mutation(
        input,
        List.of(CelWording.finding(match.head(), Finding.Action.DENY, violation, location)),
        null);
  }

  @Override
  public NativeForm nativeForm() throws NotExportableException {
    return NativeCelPolicy.ofMutator(match, bodies);
  }
}
