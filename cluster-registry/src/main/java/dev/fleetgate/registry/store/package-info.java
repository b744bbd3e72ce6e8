/** Objects in memory, for both kinds of cluster. Not for use outside this module. */
@NullMarked
package dev.fleetgate.registry.store;

import org.jspecify.annotations.NullMarked;
