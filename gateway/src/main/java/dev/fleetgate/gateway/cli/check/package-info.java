/** What {@code check} and {@code doctor} report apart from mistakes in policies. */
@NullMarked
package dev.fleetgate.gateway.cli.check;

import org.jspecify.annotations.NullMarked;
