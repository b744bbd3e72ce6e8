package dev.fleetgate.policies.dialect.kyverno.classic;

/** A compiled rule, whose body validates or mutates. */
record ClassicRule<B>(RuleHead head, B body) {}
