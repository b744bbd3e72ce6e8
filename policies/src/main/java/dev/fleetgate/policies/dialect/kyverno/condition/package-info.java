/**
 * The conditions of Kyverno's {@code preconditions}, {@code deny} and exceptions, and their
 * operators. Immutable once read, and safe on any thread; all work is metered.
 */
@NullMarked
package dev.fleetgate.policies.dialect.kyverno.condition;

import org.jspecify.annotations.NullMarked;
