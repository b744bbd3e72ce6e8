/** The configuration file, as records. Paths in them are already resolved against the file. */
@NullMarked
package dev.fleetgate.gateway.config;

import org.jspecify.annotations.NullMarked;
