package dev.fleetgate.gateway.fleet.quota;

import dev.fleetgate.gateway.decisions.store.DecisionRecorder;
import dev.fleetgate.gateway.decisions.trial.TrialRunner;
import dev.fleetgate.gateway.evaluation.SetQuotas;
import dev.fleetgate.gateway.security.auth.SecretGenerations;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.gateway.telemetry.metrics.ClusterMetrics;

/** A cluster's share of the process's resources. It outlives changes to the cluster's settings. */
public record ClusterQuota(
    BytesInFlight.Share bytes,
    ParsedMemory.Share parsed,
    LargeBodyLimiter largeBodies,
    WorkerPool.Lane parsing,
    WorkerPool.Lane evaluating,
    SetQuotas quotas,
    ClusterMetrics metrics,
    DecisionRecorder recorder,
    TrialRunner trials,
    SecretGenerations generations) {
  /** The same memory and threads, for requests that must not show as the cluster's. */
  public ClusterQuota countingIn(ClusterMetrics otherMetrics, SecretGenerations otherGenerations) {
    return new ClusterQuota(
        bytes,
        parsed,
        largeBodies,
        parsing,
        evaluating,
        quotas,
        otherMetrics,
        recorder,
        trials,
        otherGenerations);
  }
}
