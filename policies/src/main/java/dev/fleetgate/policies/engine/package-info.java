/**
 * Turns a request and the facts at hand into a decision, or into the facts it still needs. It never
 * waits, and keeps nothing between calls. Knows policies only by their common interface.
 */
@NullMarked
package dev.fleetgate.policies.engine;

import org.jspecify.annotations.NullMarked;
