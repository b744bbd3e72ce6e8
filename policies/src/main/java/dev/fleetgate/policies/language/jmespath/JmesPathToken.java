package dev.fleetgate.policies.language.jmespath;

/**
 * A word of an expression.
 *
 * @param text a name, a number or a literal, without its quotes
 */
record JmesPathToken(TokenType type, String text, int offset) {}
