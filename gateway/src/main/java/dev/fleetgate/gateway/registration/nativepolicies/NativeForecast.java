package dev.fleetgate.gateway.registration.nativepolicies;

import dev.fleetgate.gateway.registration.nativepolicies.NativeStatus.PolicyStatus;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.export.NativePlanner;
import dev.fleetgate.policies.export.NativeTarget;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Tells, without asking a cluster, which policies would survive an outage there. */
public final class NativeForecast {
  private NativeForecast() {}

  /**
   * The status once all is in step. It assumes that the server has MutatingAdmissionPolicies turned
   * on. The requests that are never sent change the objects, but not which policies have them.
   */
  public static NativeStatus of(Engine engine, int minorVersion, Instant now) {
    NativeTarget target =
        new NativeTarget(minorVersion, "v1beta1", List.of(), List.of(), List.of());
    DesiredPolicies desired =
        DesiredPolicies.of(NativePlanner.plan(engine, target, now), engine.cluster());
    return new NativeStatus(
        NativeStatus.State.IN_STEP,
        "",
        Stream.concat(
                desired.entries().stream().map(DesiredPolicies.Entry::statusInCluster),
                desired.statusOfOthers().stream())
            .sorted(Comparator.comparing(PolicyStatus::set).thenComparing(PolicyStatus::policy))
            .toList());
  }
}
