package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.fact.RandomSeed;
import java.time.Instant;

/**
 * One request in one phase, with the facts and results so far. The engine is called with it until
 * it is decided.
 *
 * @param now the time against which exemptions expire, and that policies read as the clock
 */
public record EvaluationInput(
    Phase phase,
    AdmissionRequest request,
    Facts facts,
    Instant now,
    RandomSeed seed,
    ResultCache cache) {
  public EvaluationInput(Phase phase, AdmissionRequest request, Facts facts, Instant now) {
    this(phase, request, facts, now, RandomSeed.unpredictable());
  }

  /** For a request that is evaluated again. */
  public EvaluationInput(
      Phase phase, AdmissionRequest request, Facts facts, Instant now, RandomSeed seed) {
    this(phase, request, facts, now, seed, new ResultCache());
  }
}
