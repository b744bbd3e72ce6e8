/** The admin port: probes, metrics, and the reports of all replicas. */
@NullMarked
package dev.fleetgate.gateway.admin;

import org.jspecify.annotations.NullMarked;
