package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.engine.ScopedPolicy.ScopedExemption;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.MissingFact;
import dev.fleetgate.policies.spi.policy.Policy;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether a request is exempt from a policy. It is decided before the policy runs, so that an
 * exempted policy blocks nothing even when its facts are unavailable.
 *
 * @param by null if it is not
 * @param missingFact null unless an exemption needs a fact that is missing. The policy then runs,
 *     since that matters only if it objects or changes something.
 */
record ExemptionMatch(@Nullable ScopedExemption by, @Nullable MissingFact missingFact) {
  private static final ExemptionMatch NONE = new ExemptionMatch(null, null);

  /** Before the rounds, of which validation has only the first. Tenants count down from it. */
  private static final int ROUND = -1;

  /**
   * Null if the policy is not to run: the request is outside its tenant, or there were no steps
   * left to tell, which is counted as undetermined.
   */
  static @Nullable ExemptionMatch of(ScopedPolicy<?> scoped, boolean canAct, EvaluationPass pass) {
    AdmissionRequest request = pass.input.request();
    if (!scoped.scope().covers(request)) {
      return null;
    }
    if (scoped.exemptions().isEmpty()) {
      return NONE;
    }
    ExemptionsByGroup exemptions = pass.engine.policies().exemptionsOf(scoped);
    Value object = request.object();
    int round = ROUND;
    ExemptionMatch match = NONE;
    if (!exemptions.own().isEmpty()) {
      ResultCache.Turn turn = new ResultCache.Turn(scoped, object, object, round);
      match =
          pass.run(
              turn,
              canAct,
              ExemptionMatch.class,
              unused -> find(exemptions.own(), scoped.policy(), pass));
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
                payer, turn, ExemptionMatch.class, unused -> find(ofTenant, scoped.policy(), pass));
        forgetIfProvisional(found, turn, pass);
        match = found == null || (found.by == null && found.missingFact == null) ? match : found;
      }
    }
    return match;
  }

  /** The fact that it lacks may be there for the next pass. */
  private static void forgetIfProvisional(
      @Nullable ExemptionMatch match, ResultCache.Turn turn, EvaluationPass pass) {
    if (match != null && match.missingFact != null && pass.isProvisional(match.missingFact)) {
      pass.input.cache().remove(turn);
    }
  }

  private static ExemptionMatch find(
      List<ScopedExemption> exemptions, Policy policy, EvaluationPass pass) {
    PolicyTrace trace = pass.trace();
    // A trace matches afresh, so that each policy shows the facts that its exemptions read.
    IdentityHashMap<ScopedExemption, Boolean> known =
        trace != null
            ? new IdentityHashMap<>(2)
            : pass.shared(Known.class, request -> new Known(new IdentityHashMap<>())).covers;
    ExemptionMatch notExempt = NONE;
    for (ScopedExemption exemption : exemptions) {
      pass.steps().take(1);
      try {
        if (known.computeIfAbsent(exemption, unused -> covers(exemption, pass))
            && exemption.exemption().condition().holds(policy, pass.untraced())) {
          if (trace != null) {
            trace.exempted(exemption);
          }
          return new ExemptionMatch(exemption, null);
        }
      } catch (MissingFact missing) {
        notExempt = new ExemptionMatch(null, missing);
      }
    }
    return notExempt;
  }

  private static boolean covers(ScopedExemption exemption, EvaluationPass pass) {
    Engine engine = pass.engine;
    return exemption.scope().covers(pass.request())
        && exemption.exemption().covers(engine.cluster(), engine.labels(), pass.now(), pass);
  }

  /** Interrupts a policy that found or changed something, if it may yet be exempted. */
  void requireKnown() {
    if (missingFact != null) {
      throw missingFact;
    }
  }

  /** An exemption that names many policies is matched once. */
  private record Known(IdentityHashMap<ScopedExemption, Boolean> covers) {}
}
