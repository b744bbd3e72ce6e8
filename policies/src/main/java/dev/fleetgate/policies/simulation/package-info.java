/**
 * Works out, without a cluster, the requests that applying a manifest leads to: what Kubernetes
 * 1.34's API server makes of an object before admission, and what its controllers create from it.
 * The cluster is read only through a {@code FactReader}.
 */
@NullMarked
package dev.fleetgate.policies.simulation;

import org.jspecify.annotations.NullMarked;
