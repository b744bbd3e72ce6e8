package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.gateway.evaluation.EngineDriver;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.explain.Explanation;
import dev.fleetgate.policies.engine.redaction.SecretRedactor;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** The decision of one phase, with the input and the facts that it was made from. */
record Evaluated(Engine engine, EvaluationInput input, Decision decision) {
  static Evaluated of(
      Engine engine, Phase phase, AdmissionRequest request, FactView view, Instant now) {
    Map<FactKey, Fact> seen = new HashMap<>();
    EvaluationInput input = new EvaluationInput(phase, request, (key, steps) -> seen.get(key), now);
    Decision decision =
        EngineDriver.decide(
            engine, input, keys -> keys.forEach(key -> seen.put(key, view.fact(key))));
    return new Evaluated(engine, input, decision);
  }

  /** The request's object, with this phase's changes. */
  Value object() {
    Decision.Change change = decision.change();
    return change == null ? input.request().object() : change.object();
  }

  SecretRedactor redactor() {
    return new SecretRedactor(engine, input, decision, EngineDriver.steps());
  }

  Explanation explanation() {
    return Explanation.of(engine, input, EngineDriver.steps());
  }
}
