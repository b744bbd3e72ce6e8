/** Sums up for {@code check} what the compiled policies enforce. */
@NullMarked
package dev.fleetgate.gateway.cli.check;

import org.jspecify.annotations.NullMarked;
