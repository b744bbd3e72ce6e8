/**
 * What a policy asks about an image's Sigstore signatures, and the answer. These are plain values,
 * safe on any thread; the gateway reads the registry and verifies.
 */
@NullMarked
package dev.fleetgate.policies.spi.signature;

import org.jspecify.annotations.NullMarked;
