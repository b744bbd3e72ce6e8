/** Queues the history's writes, and applies each to the database exactly once. */
@NullMarked
package dev.fleetgate.gateway.history.store;

import org.jspecify.annotations.NullMarked;
