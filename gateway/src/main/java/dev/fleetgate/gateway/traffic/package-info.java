/** Each cluster's requests over the last hour, sampled from its counters. */
@NullMarked
package dev.fleetgate.gateway.traffic;

import org.jspecify.annotations.NullMarked;
