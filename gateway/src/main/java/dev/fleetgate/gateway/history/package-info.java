/** Keeps what held in the fleet over time. No request waits for it. */
@NullMarked
package dev.fleetgate.gateway.history;

import org.jspecify.annotations.NullMarked;
