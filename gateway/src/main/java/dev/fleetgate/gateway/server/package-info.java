/** Puts a running gateway together, and takes it apart in order. */
@NullMarked
package dev.fleetgate.gateway.server;

import org.jspecify.annotations.NullMarked;
