package dev.fleetgate.registry;

/** Where a cluster serves a kind: the plural in its URL, and its scope. */
public record Resource(Kind kind, String plural, boolean namespaced) {}
