/** What Kyverno's policies read from the calling cluster, as facts. */
@NullMarked
package dev.fleetgate.policies.dialect.kyverno.context;

import org.jspecify.annotations.NullMarked;
