package dev.fleetgate.gateway.decisions.trial;

import dev.fleetgate.gateway.evaluation.EvaluatedRequest;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import java.time.Instant;
import java.util.List;

/**
 * A request that the policies in force have answered.
 *
 * @param reads the facts that they saw
 * @param facts gives any others
 */
public record AnsweredRequest(
    Engine engine,
    Phase phase,
    AdmissionRequest request,
    Instant time,
    Decision decision,
    List<EvaluatedRequest.Read> reads,
    FactRouter facts) {}
