/** Which requests a classic rule is for, and which ones Kyverno's configuration leaves out. */
@NullMarked
package dev.fleetgate.policies.dialect.kyverno.match;

import org.jspecify.annotations.NullMarked;
