/**
 * Facts about images. This package answers them in tests, and its subpackages answer them from
 * registries.
 */
@NullMarked
package dev.fleetgate.gateway.image;

import org.jspecify.annotations.NullMarked;
