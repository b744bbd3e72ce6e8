/** The admin port: probes, metrics and the fleet's status. */
@NullMarked
package dev.fleetgate.gateway.admin;

import org.jspecify.annotations.NullMarked;
