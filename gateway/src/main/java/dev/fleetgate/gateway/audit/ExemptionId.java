package dev.fleetgate.gateway.audit;

import dev.fleetgate.policies.engine.ScopedPolicy;

/** An exemption, whose name is unique only within its set. */
public record ExemptionId(String set, String name) {
  public static ExemptionId of(ScopedPolicy.ScopedExemption scoped) {
    return new ExemptionId(scoped.scope().set(), scoped.exemption().name());
  }
}
