/** Captures what {@code review} reads of a cluster. Blocks its caller. */
@NullMarked
package dev.fleetgate.gateway.cli.snapshot;

import org.jspecify.annotations.NullMarked;
