/** The fault run: load on the built jar while its clusters fail, and a checker of every answer. */
@NullMarked
package dev.fleetgate.gateway.faults;

import org.jspecify.annotations.NullMarked;
