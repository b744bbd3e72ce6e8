/** Takes revisions of policy sets through their stages. Nothing here is on a request's path. */
@NullMarked
package dev.fleetgate.gateway.rollout;

import org.jspecify.annotations.NullMarked;
