package dev.fleetgate.gateway.admin.traffic;

import dev.fleetgate.gateway.telemetry.metrics.ClusterMetrics;
import dev.fleetgate.policies.engine.Decision;

/**
 * What became of a cluster's calls.
 *
 * @param requests the reviews that were evaluated
 * @param denials those with the verdict "denied" or "unknown namespace"
 * @param observed those of {@code denials} and {@code unavailable} that were let through
 * @param refused the calls that got an HTTP error in place of a verdict
 */
public record ReviewCounts(
    long requests, long denials, long unavailable, long observed, long refused) {
  static final ReviewCounts NONE = new ReviewCounts(0, 0, 0, 0, 0);

  static ReviewCounts of(ClusterMetrics metrics) {
    // Read first, since it is counted last: it must never exceed the verdicts that it is part of.
    long observed = metrics.observedCount();
    long denials =
        metrics.reviewCount(Decision.Verdict.DENIED)
            + metrics.reviewCount(Decision.Verdict.UNKNOWN_NAMESPACE);
    long unavailable = metrics.reviewCount(Decision.Verdict.UNAVAILABLE);
    return new ReviewCounts(
        metrics.reviewCount(Decision.Verdict.ALLOWED) + denials + unavailable,
        denials,
        unavailable,
        observed,
        metrics.refusedCount());
  }

  ReviewCounts plus(ReviewCounts other) {
    return new ReviewCounts(
        requests + other.requests,
        denials + other.denials,
        unavailable + other.unavailable,
        observed + other.observed,
        refused + other.refused);
  }

  ReviewCounts minus(ReviewCounts other) {
    return new ReviewCounts(
        requests - other.requests,
        denials - other.denials,
        unavailable - other.unavailable,
        observed - other.observed,
        refused - other.refused);
  }
}
