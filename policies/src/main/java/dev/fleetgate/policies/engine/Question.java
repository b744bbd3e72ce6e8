package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.fact.Facts;
import dev.fleetgate.policies.kubernetes.AdmissionRequest;

/**
 * One request in one phase, with what has been learnt of it. It is put to the engine until it is
 * decided.
 */
public record Question(Phase phase, AdmissionRequest request, Facts facts, Progress progress) {
  public Question(Phase phase, AdmissionRequest request, Facts facts) {
    this(phase, request, facts, new Progress());
  }
}
