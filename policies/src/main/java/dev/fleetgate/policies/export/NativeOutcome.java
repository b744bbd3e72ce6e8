package dev.fleetgate.policies.export;

import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.Policy;
import java.util.List;

/** Whether one policy survives an outage of the gateway in one cluster. */
public sealed interface NativeOutcome {
  /** The same instance as in the cluster's {@code PolicyIndex}. */
  ScopedPolicy<Policy> source();

  /**
   * The API server can enforce it alone, on all but the {@link OwnerTerms#undecided} requests.
   *
   * @param objects the policy object, followed by its binding. Each has {@code apiVersion}, {@code
   *     kind}, {@code spec}, and {@code metadata} with a name and with annotations that name the
   *     set and the policy. The name starts with {@code fleetgate-} and depends only on the set's
   *     and the policy's names. The spec has the API server's defaults filled in, so it equals the
   *     stored spec.
   * @param owners which requests the objects skip for the sake of exempt workloads
   */
  record Exported(ScopedPolicy<Policy> source, List<MapValue> objects, OwnerTerms owners)
      implements NativeOutcome {}

  /**
   * It can deny or change a request, and only the gateway can run it.
   *
   * @param reason a clause, such as "it is written in Rego"
   */
  record Refused(ScopedPolicy<Policy> source, String reason) implements NativeOutcome {}

  /**
   * It neither denies nor changes a request, so an outage loses only its warnings and records.
   *
   * @param reason a clause, such as "its set is in shadow mode"
   */
  record NotEnforced(ScopedPolicy<Policy> source, String reason) implements NativeOutcome {}
}
