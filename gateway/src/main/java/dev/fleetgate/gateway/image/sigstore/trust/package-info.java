/**
 * Trusted roots: the authorities and logs that may vouch for a signature, from a policy, a file or
 * a TUF repository.
 */
@NullMarked
package dev.fleetgate.gateway.image.sigstore.trust;

import org.jspecify.annotations.NullMarked;
