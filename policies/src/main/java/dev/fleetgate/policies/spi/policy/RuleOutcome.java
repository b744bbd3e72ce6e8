package dev.fleetgate.policies.spi.policy;

/** What became of a rule that matched a request. */
public enum RuleOutcome {
  PASS,
  FAIL,
  /** It had nothing to judge or to change, as when its preconditions do not hold. */
  SKIP,
  ERROR
}
