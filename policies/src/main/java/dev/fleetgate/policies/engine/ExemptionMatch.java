package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.engine.ScopedPolicy.ScopedExemption;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.exemption.Coverage;
import dev.fleetgate.policies.spi.exemption.Workloads;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.MissingFact;
import dev.fleetgate.policies.spi.policy.Policy;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Whether a request is exempt from a policy. It is decided before the policy runs, so that an
 * exempted policy blocks nothing even when its facts are unavailable.
 *
 * @param by null if it is not
 * @param missingFact null unless an exemption needs a fact that is missing. The policy then runs,
 *     since that matters only if it objects or changes something.
 * @param dependsOnOwners an exemption applies if the object was really made from its workload,
 *     which {@link #settle} finds out
 */
record ExemptionMatch(
    @Nullable ScopedExemption by, @Nullable MissingFact missingFact, boolean dependsOnOwners) {
  private static final ExemptionMatch NONE = new ExemptionMatch(null, null, false);

  /** Before the rounds, of which validation has only the first. Tenants count down from it. */
  private static final int ROUND = -1;

  /** The same, for matching with owners. */
  private static final int ROUND_WITH_OWNERS = Integer.MIN_VALUE / 2;

  /** The rounds in which policies run before their owners are read count up from it. */
  private static final int FIRST_TRY = Integer.MIN_VALUE;

  /**
   * @param match null if there were no steps left to tell, which is counted as undetermined
   * @param result the policy's, if it has run already
   */
  record Settled<R>(@Nullable ExemptionMatch match, @Nullable R result) {}

  static ExemptionMatch by(ScopedExemption exemption) {
    return new ExemptionMatch(exemption, null, false);
  }

  /**
   * Null if the policy is not to run: the request is outside its tenant, or there were no steps
   * left to tell, which is counted as undetermined.
   */
  static @Nullable ExemptionMatch of(ScopedPolicy<?> scoped, boolean canAct, EvaluationPass pass) {
    return of(scoped, canAct, false, pass);
  }

  private static @Nullable ExemptionMatch of(
      ScopedPolicy<?> scoped, boolean canAct, boolean readOwners, EvaluationPass pass) {
    AdmissionRequest request = pass.input.request();
    if (!scoped.scope().covers(request)) {
      return null;
    }
    if (scoped.exemptions().isEmpty()) {
      return NONE;
    }
    ExemptionsByGroup exemptions = pass.engine.policies().exemptionsOf(scoped);
    Value object = request.object();
    int round = readOwners ? ROUND_WITH_OWNERS : ROUND;
    ExemptionMatch match = NONE;
    if (!exemptions.own().isEmpty()) {
      ResultCache.Turn turn = new ResultCache.Turn(scoped, object, object, round);
      match =
          pass.run(
              turn,
              canAct,
              ExemptionMatch.class,
              unused -> find(exemptions.own(), scoped.policy(), readOwners, pass));
      forgetIfProvisional(match, turn, pass);
    }
    for (List<ScopedExemption> ofTenant : exemptions.ofTenants()) {
      round--;
      PolicySetScope tenant = ofTenant.get(0).scope();
      if (match != null && match.by == null && tenant.covers(request)) {
        // An exemption that its tenant has no steps to match does not apply.
        ResultCache.Turn turn = new ResultCache.Turn(scoped, object, object, round);
        PolicyGroup payer = PolicyGroup.of(tenant, canAct && scoped.scope().mode() == Mode.ENFORCE);
        ExemptionMatch found =
            pass.runFor(
                payer,
                turn,
                ExemptionMatch.class,
                unused -> find(ofTenant, scoped.policy(), readOwners, pass));
        forgetIfProvisional(found, turn, pass);
        match = found == null ? match : match.or(found);
      }
    }
    return match;
  }

  private ExemptionMatch or(ExemptionMatch later) {
    return later.by != null
        ? later
        : new ExemptionMatch(
            null,
            later.missingFact != null ? later.missingFact : missingFact,
            dependsOnOwners || later.dependsOnOwners);
  }

  /**
   * For a match that depends on owners. It tries the policy first, and reads them only if the
   * policy gives no result or one that {@code matters}.
   */
  <R> Settled<R> settle(
      ResultCache.Turn turn,
      boolean canAct,
      Class<R> type,
      Function<Evaluation, R> policy,
      Predicate<R> matters,
      EvaluationPass pass) {
    PolicyGroup payer = PolicyGroup.of(turn.source().scope(), canAct);
    R result = pass.runFor(payer, turn.inRound(FIRST_TRY + turn.round()), type, policy);
    return new Settled<>(
        result != null && !matters.test(result) ? this : of(turn.source(), canAct, true, pass),
        result);
  }

  /** The fact that it lacks may be there for the next pass. */
  private static void forgetIfProvisional(
      @Nullable ExemptionMatch match, ResultCache.Turn turn, EvaluationPass pass) {
    if (match != null && match.missingFact != null && pass.isProvisional(match.missingFact)) {
      pass.input.cache().remove(turn);
    }
  }

  private static ExemptionMatch find(
      List<ScopedExemption> exemptions, Policy policy, boolean readOwners, EvaluationPass pass) {
    PolicyTrace trace = pass.trace();
    // A trace matches afresh, so that each policy shows the facts that its exemptions read.
    IdentityHashMap<ScopedExemption, Coverage> known =
        trace != null
            ? new IdentityHashMap<>(2)
            : pass.shared(Known.class, request -> new Known(new IdentityHashMap<>())).covers;
    MissingFact missingFact = null;
    boolean dependsOnOwners = false;
    for (ScopedExemption exemption : exemptions) {
      pass.steps().take(1);
      try {
        Coverage coverage = known.computeIfAbsent(exemption, unused -> covers(exemption, pass));
        if (coverage == Coverage.IF_OWNED && readOwners) {
          Workloads workloads = exemption.exemption().scope().workloads();
          coverage = workloads.own(pass, pass::readOwner) ? Coverage.YES : Coverage.NO;
        }
        dependsOnOwners |= coverage == Coverage.IF_OWNED;
        if (coverage == Coverage.YES
            && exemption.exemption().condition().holds(policy, pass.untraced())) {
          if (trace != null) {
            trace.exempted(exemption);
          }
          return by(exemption);
        }
      } catch (MissingFact missing) {
        missingFact = missing;
      }
    }
    return missingFact == null && !dependsOnOwners
        ? NONE
        : new ExemptionMatch(null, missingFact, dependsOnOwners);
  }

  private static Coverage covers(ScopedExemption exemption, EvaluationPass pass) {
    Engine engine = pass.engine;
    return exemption.scope().covers(pass.request())
        ? exemption.exemption().covers(engine.cluster(), engine.labels(), pass.now(), pass)
        : Coverage.NO;
  }

  /** Interrupts a policy that found or changed something, if it may yet be exempted. */
  void requireKnown() {
    if (missingFact != null) {
      throw missingFact;
    }
  }

  /** An exemption that names many policies is matched once. */
  private record Known(IdentityHashMap<ScopedExemption, Coverage> covers) {}
}
