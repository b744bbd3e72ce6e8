/**
 * The two patch kinds of Kyverno's classic mutate rules, as pure functions on values. Variables are
 * substituted before a patch gets here.
 */
@NullMarked
package dev.fleetgate.policies.dialect.kyverno.mutation;

import org.jspecify.annotations.NullMarked;
