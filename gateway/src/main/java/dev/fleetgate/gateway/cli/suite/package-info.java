/**
 * Runs policy tests written for Gatekeeper's gator, with policies of every dialect, and for
 * Kyverno's CLI.
 */
@NullMarked
package dev.fleetgate.gateway.cli.suite;

import org.jspecify.annotations.NullMarked;
