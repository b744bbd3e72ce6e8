/** The running clusters' contexts, and how they follow changes to the files. */
@NullMarked
package dev.fleetgate.gateway.fleet;

import org.jspecify.annotations.NullMarked;
