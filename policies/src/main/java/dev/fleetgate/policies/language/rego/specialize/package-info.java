/**
 * Partial evaluation: rewrites a compiled program for one value of {@code input.parameters}. It
 * folds constants, inlines small functions, unrolls short loops and drops dead bodies. The result
 * is made of the same nodes, and its input is {@code input.review} alone.
 */
@NullMarked
package dev.fleetgate.policies.language.rego.specialize;

import org.jspecify.annotations.NullMarked;
