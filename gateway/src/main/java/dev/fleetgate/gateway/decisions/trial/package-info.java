/**
 * Runs a revision that is on trial on requests that have been answered, and counts how it differs.
 */
@NullMarked
package dev.fleetgate.gateway.decisions.trial;

import org.jspecify.annotations.NullMarked;
