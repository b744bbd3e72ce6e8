/**
 * Answers the fact ImageVerification: reads signatures from a registry, has them verified on worker
 * threads, and caches the answers for the fleet.
 */
@NullMarked
package dev.fleetgate.gateway.image.sigstore;

import org.jspecify.annotations.NullMarked;
