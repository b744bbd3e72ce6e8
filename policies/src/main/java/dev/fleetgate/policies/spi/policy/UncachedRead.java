package dev.fleetgate.policies.spi.policy;

/**
 * Objects that a policy looks up in the API server, and that no cache holds. RBAC is derived from
 * it.
 *
 * @param verb {@code get} or {@code list}
 * @param group a star if the policy computes it, and likewise the resource
 * @param namespace empty for any, or for a cluster-scoped resource
 */
public record UncachedRead(String verb, String group, String resource, String namespace) {}
