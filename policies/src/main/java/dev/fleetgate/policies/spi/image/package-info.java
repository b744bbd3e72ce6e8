/**
 * What a policy may ask about an image. One fact resolves a tag, and all others are keyed by
 * digest.
 */
@NullMarked
package dev.fleetgate.policies.spi.image;

import org.jspecify.annotations.NullMarked;
