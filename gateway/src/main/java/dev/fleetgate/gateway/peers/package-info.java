/**
 * Asks the other replicas' admin ports. They are sent the admin token, so only the configuration
 * names them. Nothing here blocks its caller.
 */
@NullMarked
package dev.fleetgate.gateway.peers;

import org.jspecify.annotations.NullMarked;
