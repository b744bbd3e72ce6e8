package dev.fleetgate.gateway.audit;

import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.Validator;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The result of one cluster's audit. The totals are exact; the findings themselves went to its
 * listeners.
 *
 * @param orphans objects that were not evaluated, since their namespace no longer exists
 * @param policies every validating policy of the cluster
 */
public record ClusterAudit(
    String cluster,
    Instant started,
    Instant finished,
    long objects,
    long orphans,
    List<Skipped> skipped,
    List<PolicyTotals> policies) {

  /**
   * Something that the audit should have evaluated, and could not.
   *
   * @param resource such as {@code deployments.apps}; an API version if its discovery failed; or
   *     {@code *}
   */
  public record Skipped(String resource, String reason) {
    public MapValue describe() {
      return MapValue.builder().put("resource", resource).put("reason", reason).build();
    }
  }

  /** How far a policy's totals can be trusted. */
  public enum Coverage {
    COMPLETE,
    /** Some objects that it may match were not evaluated. */
    INCOMPLETE,
    /** It makes sense only for a live request, and was not run. */
    NOT_AUDITABLE
  }

  /**
   * One policy's share of the findings.
   *
   * @param note why it, or a part of it, is not auditable; otherwise empty
   * @param violations by action, without zeros
   */
  public record PolicyTotals(
      PolicyId policy,
      Coverage coverage,
      String note,
      Map<PolicyResult.Effect, Long> violations,
      long exempted) {
    public long total() {
      return violations.values().stream().mapToLong(Long::longValue).sum();
    }

    MapValue describe() {
      MapValue.Builder actions = MapValue.builder();
      violations.forEach((action, count) -> actions.put(EnumNames.of(action), count));
      return MapValue.builder()
          .put("policy", policy.name())
          .put("set", policy.set())
          .put("coverage", EnumNames.of(coverage))
          .putUnlessEmpty("note", note)
          .put("violations", total())
          .put("actions", actions.build())
          .put("exempted", exempted)
          .build();
    }
  }

  public boolean complete() {
    return skipped.isEmpty();
  }

  /** With incomplete coverage, and with the validators in force that it did not run. */
  public ClusterAudit outdatedFor(PolicyIndex inForce) {
    Map<PolicyId, PolicyTotals> all = new LinkedHashMap<>();
    for (PolicyTotals old : policies) {
      Coverage coverage = old.coverage == Coverage.COMPLETE ? Coverage.INCOMPLETE : old.coverage;
      all.put(
          old.policy,
          new PolicyTotals(old.policy, coverage, old.note, old.violations, old.exempted));
    }
    inForce.all().stream()
        .filter(scoped -> scoped.policy() instanceof Validator)
        .map(PolicyId::of)
        .forEach(
            id ->
                all.putIfAbsent(
                    id,
                    new PolicyTotals(
                        id,
                        Coverage.INCOMPLETE,
                        "it was added after the last audit",
                        Map.of(),
                        0)));
    return new ClusterAudit(
        cluster, started, finished, objects, orphans, skipped, List.copyOf(all.values()));
  }

  public long violations() {
    return policies.stream().mapToLong(PolicyTotals::total).sum();
  }

  public MapValue describe() {
    return MapValue.builder()
        .put("name", cluster)
        .put("complete", complete())
        .put("started", started.toString())
        .put("finished", finished.toString())
        .put("objects", objects)
        .put("orphans", orphans)
        .put("totalViolations", violations())
        .put("skipped", ListValue.from(skipped, Skipped::describe))
        .put("policies", ListValue.from(policies, PolicyTotals::describe))
        .build();
  }
}
