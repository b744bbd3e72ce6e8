/** What the clusters hold. Knows no policy, and is generic in the type of the objects it stores. */
@NullMarked
package dev.fleetgate.registry;

import org.jspecify.annotations.NullMarked;
