package dev.fleetgate.gateway.registration.nativepolicies;

import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.List;
import java.util.function.Function;

/** How a cluster's native objects compare with the desired ones, and what survives an outage. */
public record NativeStatus(State state, String detail, List<PolicyStatus> policies) {
  public enum State {
    /** The cluster neither should have native objects, nor is known to have any. */
    OFF,
    IN_STEP,
    /** This process is changing them. */
    PENDING,
    /** They differ from the desired ones, and this process does not write them. */
    DRIFTED,
    FAILED,
    SUSPENDED,
    /** The cluster could not be checked. */
    UNKNOWN
  }

  /** What enforces a policy. */
  public enum Enforcer {
    /** The API server does, with or without the gateway. */
    CLUSTER,
    /** Only the gateway does. */
    GATEWAY,
    /** The policy neither denies nor changes requests. */
    NONE
  }

  /**
   * Whether one policy survives an outage.
   *
   * @param reason why it does not survive an outage; if it does, empty or what still needs the
   *     gateway
   */
  public record PolicyStatus(String set, String policy, Enforcer enforcer, String reason) {
    static PolicyStatus of(ScopedPolicy<?> source, Enforcer enforcer, String reason) {
      return new PolicyStatus(source.scope().set(), source.policy().name(), enforcer, reason);
    }

    public boolean survivesOutage() {
      return enforcer == Enforcer.CLUSTER;
    }

    public String line() {
      String verdict =
          survivesOutage()
              ? "survives an outage" + (reason.isEmpty() ? "" : ", but " + reason)
              : "needs the gateway: " + reason;
      return set + ":" + policy + " " + verdict;
    }

    public MapValue describe() {
      return MapValue.builder()
          .put("set", set)
          .put("policy", policy)
          .put("survivesOutage", survivesOutage())
          .put("enforcedBy", EnumNames.of(enforcer))
          .putUnlessEmpty("reason", reason)
          .build();
    }
  }

  public static final NativeStatus OFF = new NativeStatus(State.OFF, "", List.of());

  /** Also lists the policies of a cluster that should have no native ones. */
  public NativeStatus explained(CompiledConfig.ClusterPolicies cluster) {
    if (cluster.config().webhook().nativePolicies()) {
      return this;
    }
    return withNoneNative(
        cluster.engine(),
        cluster.config().observe()
            ? "the cluster is only observed"
            : "the cluster lacks native: true");
  }

  /** Gives every policy the same reason why it does not survive an outage. */
  NativeStatus withNoneNative(Engine engine, String reason) {
    Function<ScopedPolicy<?>, Enforcer> enforcer =
        each ->
            each.scope().mode() == Mode.ENFORCE && !engine.observe()
                ? Enforcer.GATEWAY
                : Enforcer.NONE;
    return new NativeStatus(
        state,
        detail,
        engine.policies().all().stream()
            .map(each -> PolicyStatus.of(each, enforcer.apply(each), reason))
            .toList());
  }

  /** No policy counts as surviving, since any of them may have its requests in that webhook. */
  NativeStatus withUndivided(String webhook) {
    String reason =
        "the condition that would divide the webhook %s is too long, so all its requests fail closed"
            .formatted(webhook);
    return new NativeStatus(
        state,
        detail.isEmpty() ? reason : detail + "; " + reason,
        policies.stream()
            .map(
                each ->
                    each.survivesOutage()
                        ? new PolicyStatus(each.set, each.policy, Enforcer.GATEWAY, reason)
                        : each)
            .toList());
  }

  public long count(Enforcer enforcer) {
    return policies.stream().filter(policy -> policy.enforcer == enforcer).count();
  }

  /** Such as "4 of 5 enforced policies survive an outage of the gateway". */
  public String summary() {
    long surviving = count(Enforcer.CLUSTER);
    return "%s of %s enforced policies survive an outage of the gateway"
        .formatted(surviving, surviving + count(Enforcer.GATEWAY));
  }

  public MapValue describe() {
    return MapValue.builder()
        .put("state", EnumNames.of(state))
        .putUnlessEmpty("detail", detail)
        .put("surviving", count(Enforcer.CLUSTER))
        .put("gatewayOnly", count(Enforcer.GATEWAY))
        .build();
  }

  public MapValue describeWithPolicies() {
    return describe().with("policies", ListValue.from(policies, PolicyStatus::describe));
  }
}
