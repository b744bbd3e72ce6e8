/** Tests of the starter policies, and comparisons of Fleetgate with a real API server. */
@NullMarked
package dev.fleetgate.gateway.parity;

import org.jspecify.annotations.NullMarked;
