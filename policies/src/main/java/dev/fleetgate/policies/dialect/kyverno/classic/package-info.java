/**
 * Kyverno's ClusterPolicy and Policy, with their PolicyException. Each rule becomes a policy of the
 * engine, so that exemptions, audits and metrics go by rule.
 */
@NullMarked
package dev.fleetgate.policies.dialect.kyverno.classic;

import org.jspecify.annotations.NullMarked;
