package dev.fleetgate.registry.live;

import dev.fleetgate.registry.Kind;

/**
 * The objects that an informer keeps.
 *
 * @param namespace empty for all
 */
public record Scope(Kind kind, String namespace, String labelSelector) {}
