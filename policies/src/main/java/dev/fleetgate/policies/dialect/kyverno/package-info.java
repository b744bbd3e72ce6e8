/** Reads Kyverno's kinds, each through one of the packages below this one. */
@NullMarked
package dev.fleetgate.policies.dialect.kyverno;

import org.jspecify.annotations.NullMarked;
