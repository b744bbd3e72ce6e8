/** Calls Gatekeeper's external data providers, and caches their answers for each cluster. */
@NullMarked
package dev.fleetgate.gateway.externaldata;

import org.jspecify.annotations.NullMarked;
