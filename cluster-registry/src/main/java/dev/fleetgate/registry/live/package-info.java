/**
 * Reads a running cluster: kubeconfig, credentials, transport, discovery, direct lookups and
 * informers. Each cluster's mutable state belongs to its one {@code Loop}, and methods run there
 * unless they say otherwise. Deadlines and other times are {@link System#nanoTime} values.
 */
@NullMarked
package dev.fleetgate.registry.live;

import org.jspecify.annotations.NullMarked;
