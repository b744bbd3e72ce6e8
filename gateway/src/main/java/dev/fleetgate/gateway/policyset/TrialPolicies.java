package dev.fleetgate.gateway.policyset;

import java.util.function.Supplier;

/**
 * A revision of a set that is on trial in a cluster.
 *
 * @param trial the number of the trial
 * @param audit the change as an audit sees it, linked when first asked for
 */
public record TrialPolicies(
    String set, boolean tenant, long trial, PolicyChange change, Supplier<PolicyChange> audit) {}
