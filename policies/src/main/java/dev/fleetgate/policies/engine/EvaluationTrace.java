package dev.fleetgate.policies.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Equivalence;
import com.google.common.collect.Iterables;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.match.MismatchMessages;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A second evaluation of a request, which records what each policy did.
 *
 * @param policyTraces one for each policy of the index: those that were tried, in their order, and
 *     then the others
 * @param gate what the namespace check read; empty for a request outside any namespace
 */
public record EvaluationTrace(
    Decision decision, List<PolicyTrace> policyTraces, Map<FactKey, Fact> gate) {
  private static final Fact NOT_RECORDED = new Fact.Unavailable("it was not recorded");

  /** Policies are compared by identity, since records of compiled code are slow to compare. */
  private record Key(String set, Equivalence.Wrapper<Policy> policy) {
    static Key of(ScopedPolicy<?> scoped) {
      return new Key(scoped.scope().set(), Equivalence.identity().wrap(scoped.policy()));
    }
  }

  /**
   * Never waits: a fact that is not at hand is unavailable. The input's cached results are not
   * used.
   */
  public static EvaluationTrace of(Engine engine, EvaluationInput asked, Steps steps) {
    Facts facts = (key, meter) -> requireNonNullElse(asked.facts().get(key, meter), NOT_RECORDED);
    EvaluationInput input =
        new EvaluationInput(asked.phase(), asked.request(), facts, asked.now(), asked.seed());
    AdmissionRequest request = input.request();
    PolicyIndex.Candidates candidates = engine.policies().candidates(request.target());
    Map<Key, PolicyTrace> traces = new LinkedHashMap<>();
    for (ScopedPolicy<?> scoped :
        Iterables.<ScopedPolicy<?>>concat(
            candidates.mutators(), candidates.validators(), engine.policies().all())) {
      traces.computeIfAbsent(Key.of(scoped), key -> new PolicyTrace(scoped));
    }
    Function<ScopedPolicy<?>, PolicyTrace> traceOf =
        scoped -> requireNonNull(traces.get(Key.of(scoped)));

    StepBudget budget = StepBudget.last(group -> steps, "it took too long to explain");
    EvaluationPass pass = new EvaluationPass(engine, input, budget, traceOf);
    boolean admitted = engine.run(pass);
    Decision decision = pass.builder.decision();
    decision.results().forEach(result -> traceOf.apply(result.source()).add(result));
    traces.values().forEach(trace -> traceSkipped(trace, input, admitted, decision));
    return new EvaluationTrace(decision, List.copyOf(traces.values()), gate(request, facts));
  }

  private static Map<FactKey, Fact> gate(AdmissionRequest request, Facts facts) {
    FactKey key = FactKey.namespace(request.namespace());
    return request.namespaced()
        ? Map.of(key, requireNonNull(facts.get(key, Steps.unlimited())))
        : Map.of();
  }

  /** The reasons for which the engine does not call a policy at all. */
  private static void traceSkipped(
      PolicyTrace trace, EvaluationInput input, boolean admitted, Decision decision) {
    Policy policy = trace.source().policy();
    PolicySetScope scope = trace.source().scope();
    AdmissionRequest request = input.request();
    Phase phase = policy instanceof Mutator ? Phase.MUTATE : Phase.VALIDATE;
    if (phase != input.phase()) {
      trace.notRun("it runs on the " + EnumNames.of(phase) + " route");
    } else if (!admitted) {
      trace.notRun("the namespace gate stopped the request: " + decision.message());
    } else if (!scope.covers(request)) {
      trace.excluded(
          "the set is confined to "
              + MismatchMessages.globs(scope.namespaces())
              + ", but the request is "
              + (request.namespaced() ? "in namespace " + request.namespace() : "cluster-scoped"));
    } else if (!policy.mayApplyTo(request.target())) {
      trace.excluded(policy.mismatchReason(request.target()));
    } else if (!policy.evaluates(request.target())) {
      trace.excluded("it is not registered for " + MismatchMessages.action(request.target()));
    } else if (phase == Phase.MUTATE && !(request.object() instanceof MapValue)) {
      trace.excluded("the request has no object to change");
    }
  }
}
