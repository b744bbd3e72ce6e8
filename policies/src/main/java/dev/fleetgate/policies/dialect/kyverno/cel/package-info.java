/**
 * Kyverno's policies that are written in CEL: the kinds of {@code policies.kyverno.io}, and the
 * body of a classic {@code validate.cel} rule. What it compiles is safe on any thread.
 */
@NullMarked
package dev.fleetgate.policies.dialect.kyverno.cel;

import org.jspecify.annotations.NullMarked;
