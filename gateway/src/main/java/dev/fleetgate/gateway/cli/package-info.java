/** The commands. Reports go to standard output, and all else to standard error. */
@NullMarked
package dev.fleetgate.gateway.cli;

import org.jspecify.annotations.NullMarked;
