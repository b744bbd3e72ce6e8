/** The file that {@code fleetgate snapshot} writes, and a cluster is read from. */
@NullMarked
package dev.fleetgate.gateway.facts.snapshot;

import org.jspecify.annotations.NullMarked;
