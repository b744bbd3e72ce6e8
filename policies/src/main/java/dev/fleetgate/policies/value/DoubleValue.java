package dev.fleetgate.policies.value;

/** Any JSON number that is not an {@link IntValue}. */
public record DoubleValue(double value) implements Value {}
