/**
 * The Pod Security Standards as Kyverno applies them, with its exclusions and its messages. Pure
 * functions on values, safe on any thread; all work is metered.
 */
@NullMarked
package dev.fleetgate.policies.dialect.kyverno.podsecurity;

import org.jspecify.annotations.NullMarked;
