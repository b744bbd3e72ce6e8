/** The question to one of Gatekeeper's external data providers, and its answer. */
@NullMarked
package dev.fleetgate.policies.spi.externaldata;

import org.jspecify.annotations.NullMarked;
