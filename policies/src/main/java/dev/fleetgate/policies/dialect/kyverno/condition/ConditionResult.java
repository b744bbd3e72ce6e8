package dev.fleetgate.policies.dialect.kyverno.condition;

/**
 * Whether conditions hold.
 *
 * @param message the messages of the conditions that decided it, with their variables still in
 *     place
 */
public record ConditionResult(boolean holds, String message) {}
