package dev.fleetgate.gateway.audit;

import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.MapValue;
import org.jspecify.annotations.Nullable;

/**
 * One policy's finding on a stored object.
 *
 * @param action what admission would do about it; {@code EXEMPTED} is no violation
 * @param message of bounded length, and without Secret data
 * @param exemption the one that lifted it, if any
 */
public record AuditViolation(
    PolicyId policy,
    PolicyResult.Effect action,
    ObjectRef object,
    String message,
    @Nullable ExemptionId exemption) {
  public boolean isViolation() {
    return action != PolicyResult.Effect.EXEMPTED;
  }

  public MapValue describe() {
    return MapValue.builder()
        .put("policy", policy.name())
        .put("set", policy.set())
        .put("action", EnumNames.of(action))
        .put("apiVersion", object.apiVersion())
        .put("kind", object.kind())
        .put("namespace", object.namespace())
        .put("name", object.name())
        .put("message", message)
        .build();
  }
}
