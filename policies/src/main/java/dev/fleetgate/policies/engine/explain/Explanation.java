package dev.fleetgate.policies.engine.explain;

import com.google.common.primitives.Ints;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.EvaluationTrace;
import dev.fleetgate.policies.engine.redaction.SecretRedactor;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** What every policy did with one request, and why. Immutable, bounded, and without Secret data. */
public final class Explanation {
  private final List<PolicyExplanation> policies;
  private final List<FactRead> gate;

  /** JSON null unless {@code observe} kept a patch from being sent. */
  private final Value observedPatch;

  private Explanation(
      Stream<PolicyExplanation> policies, List<FactRead> gate, Value observedPatch) {
    this.policies =
        policies.sorted(Comparator.comparing(explanation -> explanation.outcome().rank())).toList();
    this.gate = gate;
    this.observedPatch = observedPatch;
  }

  /**
   * Evaluates the request again, so it is not for an event loop. A policy is undetermined if it
   * needs a fact that is not at hand, or more steps than are left.
   */
  public static Explanation of(Engine actual, EvaluationInput input, Steps steps) {
    // The policies do the same under observe, but only without it does the decision keep the patch.
    Engine engine =
        new Engine(
            actual.cluster(),
            actual.labels(),
            actual.policies(),
            actual.ignoreUnavailable(),
            false);
    EvaluationTrace trace = EvaluationTrace.of(engine, input, steps);
    SecretRedactor redactor = new SecretRedactor(engine, input, trace.decision(), steps);
    long withResults =
        trace.policyTraces().stream()
            .filter(policyTrace -> !policyTrace.results().isEmpty())
            .count();
    int evenShare = (int) (ExplanationLimits.FINDINGS / Math.max(1, withResults));
    int share = Ints.constrainToRange(evenShare, 1, ExplanationLimits.FINDINGS_PER_POLICY);
    EvidenceExcerpt.Factory excerpts = new EvidenceExcerpt.Factory(redactor);
    return new Explanation(
        trace.policyTraces().stream()
            .map(policyTrace -> PolicyExplanation.of(policyTrace, redactor, excerpts, share)),
        FactRead.of(trace.gate(), 1),
        actual.observe() ? redactor.patch() : NullValue.NULL);
  }

  /** Both phases of a request in one: the mutators of this, and the validators of the other. */
  public Explanation followedBy(Explanation validation) {
    return new Explanation(
        Stream.concat(
            policies.stream().filter(PolicyExplanation::mutator),
            validation.policies.stream().filter(explanation -> !explanation.mutator())),
        Stream.concat(gate.stream(), validation.gate.stream()).distinct().toList(),
        observedPatch);
  }

  /** Policies that did something come first, in the order in which they ran. */
  public MapValue describe() {
    List<MapValue> facts =
        Stream.concat(
                gate.stream(),
                policies.stream().flatMap(explanation -> explanation.facts().stream()))
            .distinct()
            .limit(ExplanationLimits.FACTS)
            .map(FactRead::describe)
            .toList();
    MapValue.Builder json =
        MapValue.builder()
            .put("policies", ListValue.from(policies, ExplanationJson::of))
            .put("facts", ListValue.copyOf(facts));
    return (observedPatch.isNull() ? json : json.put("observedPatch", observedPatch)).build();
  }

  public List<String> lines() {
    return Stream.concat(
            gate.stream().map(read -> "the namespace gate " + read.line()),
            ExplanationText.of(policies).stream())
        .toList();
  }
}
