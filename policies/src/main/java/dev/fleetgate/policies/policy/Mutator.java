package dev.fleetgate.policies.policy;

/** A policy that changes a request's object. Mutators run in rounds, each in their order. */
public non-sealed interface Mutator extends Policy, Mutation.Round {}
