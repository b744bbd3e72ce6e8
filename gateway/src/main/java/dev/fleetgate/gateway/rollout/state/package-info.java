/** The state machine of a rollout. It does no I/O, and is given the time. */
@NullMarked
package dev.fleetgate.gateway.rollout.state;

import org.jspecify.annotations.NullMarked;
