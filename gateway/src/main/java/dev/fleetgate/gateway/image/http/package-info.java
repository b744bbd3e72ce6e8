/** Sends HTTP requests to hosts that users name, and keeps them away from private addresses. */
@NullMarked
package dev.fleetgate.gateway.image.http;

import org.jspecify.annotations.NullMarked;
