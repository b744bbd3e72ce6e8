/**
 * Kyverno's variables: templates with {@code {{ }}} and {@code $( )}, and the scope that they read.
 * What is compiled is safe on any thread; a scope belongs to one evaluation.
 */
@NullMarked
package dev.fleetgate.policies.dialect.kyverno.variable;

import org.jspecify.annotations.NullMarked;
