/**
 * Compiles and evaluates JMESPath in Kyverno's dialect, over the shared values. No I/O: the time
 * arrives through {@link dev.fleetgate.policies.language.jmespath.JmesPathContext}.
 */
@NullMarked
package dev.fleetgate.policies.language.jmespath;

import org.jspecify.annotations.NullMarked;
