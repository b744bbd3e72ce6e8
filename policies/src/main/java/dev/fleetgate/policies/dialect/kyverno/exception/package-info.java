/** What both of Kyverno's kinds of PolicyException have in common. */
@NullMarked
package dev.fleetgate.policies.dialect.kyverno.exception;

import org.jspecify.annotations.NullMarked;
