/**
 * Kyverno's patterns and anchors, as pure functions on values. A compiled pattern is immutable and
 * safe on any thread; all work is metered.
 */
@NullMarked
package dev.fleetgate.policies.dialect.kyverno.pattern;

import org.jspecify.annotations.NullMarked;
