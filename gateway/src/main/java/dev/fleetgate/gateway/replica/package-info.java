/** Tells which of several replicas looks after a cluster. */
@NullMarked
package dev.fleetgate.gateway.replica;

import org.jspecify.annotations.NullMarked;
