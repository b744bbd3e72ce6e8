package dev.fleetgate.gateway.rollout;

import dev.fleetgate.gateway.audit.AuditCpuLimiter;
import dev.fleetgate.gateway.decisions.trial.TrialRunner;
import dev.fleetgate.gateway.fleet.ClusterContext;
import java.util.concurrent.ExecutorService;
import java.util.function.Predicate;

/**
 * What the trials of one replica share.
 *
 * @param isRegistered whether a cluster's webhooks are known to be as its policies need them
 */
record TrialSupport(
    TrialRunner runner,
    ExecutorService audits,
    AuditCpuLimiter limiter,
    Predicate<ClusterContext> isRegistered) {}
