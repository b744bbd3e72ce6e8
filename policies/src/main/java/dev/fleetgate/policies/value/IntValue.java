package dev.fleetgate.policies.value;

/** A JSON number without fraction or exponent that fits 64 bits. */
public record IntValue(long value) implements Value {}
