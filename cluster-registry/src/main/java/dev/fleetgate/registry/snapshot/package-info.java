/** A cluster that is a fixed list of objects. No I/O. */
@NullMarked
package dev.fleetgate.registry.snapshot;

import org.jspecify.annotations.NullMarked;
