package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.policy.Policy;

/** A policy, and the terms of the set that it came from. */
public record Placed<P extends Policy>(P policy, Placement placement) {}
