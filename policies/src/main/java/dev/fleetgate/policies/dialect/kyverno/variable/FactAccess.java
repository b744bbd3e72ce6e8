package dev.fleetgate.policies.dialect.kyverno.variable;

/**
 * Which facts an expression may read that is put together at run time.
 *
 * @param authored the part of its text that the policy's author wrote; it may load the context
 *     entries that are named there
 * @param roles whether it may read the user's roles
 */
record FactAccess(String authored, boolean roles) {
  static final FactAccess NONE = new FactAccess("", false);
}
