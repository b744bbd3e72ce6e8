/** Reads Gatekeeper's Providers, says which of them a set may call, and calls them from Rego. */
@NullMarked
package dev.fleetgate.policies.dialect.gatekeeper.externaldata;

import org.jspecify.annotations.NullMarked;
