package dev.fleetgate.policies.language.rego;

import java.util.Map;

/**
 * A call of one of the {@link HostFunctions}, as it is written.
 *
 * @param literals if the argument is written as an object, its members that are literal strings
 * @param module 0 for the main one, and from 1 for the libraries
 */
public record HostCall(String function, Map<String, String> literals, int module, int line) {}
