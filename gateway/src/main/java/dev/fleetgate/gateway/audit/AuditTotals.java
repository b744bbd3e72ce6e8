package dev.fleetgate.gateway.audit;

import com.google.common.collect.Maps;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.Validator;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts what one cluster's audit found and what it missed. It grows only with the policies. */
final class AuditTotals {
  private static final int MAX_SKIPPED = 200;

  private static final class Counts {
    final Map<PolicyResult.Effect, Long> violations = new EnumMap<>(PolicyResult.Effect.class);
    ClusterAudit.Coverage coverage = ClusterAudit.Coverage.COMPLETE;
    String note = "";
    long exempted;
  }

  /** The policy is null if none could run. */
  private record Cause(ApiResource resource, @Nullable PolicyId policy) {}

  private record Missed(ObjectRef first, String why, long objects) {}

  private final String cluster;
  private final List<AuditListener> listeners;
  private final Instant started = Instant.now();
  private final Map<PolicyId, Counts> countsByPolicy = new LinkedHashMap<>();
  private final List<ClusterAudit.Skipped> skipped = new ArrayList<>();
  private final Map<Cause, Missed> missed = new LinkedHashMap<>();
  private long objects;
  private long orphans;

  AuditTotals(String cluster, List<AuditListener> listeners) {
    this.cluster = cluster;
    this.listeners = listeners;
  }

  /** Registers each validator, and returns those that can be audited. */
  PolicyIndex register(PolicyIndex policies) {
    return policies.only(
        scoped -> scoped.policy() instanceof Validator validator && register(scoped, validator));
  }

  private boolean register(ScopedPolicy<?> scoped, Validator validator) {
    Optional<NotAuditable> liveOnly =
        validator.matchRules().isEmpty()
            ? Optional.of(
                new NotAuditable("it matches nothing, or is not enforced in audits", true))
            : validator.notAuditable();
    Counts counts = countsOf(PolicyId.of(scoped));
    counts.note = liveOnly.map(NotAuditable::reason).orElse("");
    if (liveOnly.filter(NotAuditable::wholly).isPresent()) {
      counts.coverage = ClusterAudit.Coverage.NOT_AUDITABLE;
      return false;
    }
    return true;
  }

  /** An object that a snapshot holds in several versions is new only the first time. */
  void evaluated(ObjectRef object, List<AuditViolation> violations, boolean isNew) {
    objects += isNew ? 1 : 0;
    for (AuditViolation violation : violations) {
      Counts counts = countsOf(violation.policy());
      if (violation.isViolation()) {
        counts.violations.merge(violation.action(), 1L, Long::sum);
      } else {
        counts.exempted++;
      }
    }
    listeners.forEach(listener -> listener.evaluated(object, violations));
  }

  void orphan(ObjectRef object) {
    orphans++;
    listeners.forEach(listener -> listener.undetermined(object, null));
  }

  void skip(String resource, String reason, List<? extends ScopedPolicy<?>> affected) {
    skipped.add(new ClusterAudit.Skipped(resource, reason));
    markIncomplete(affected);
  }

  /**
   * Counts an object that could not be evaluated. True if it is this policy's first of the
   * resource.
   */
  boolean undetermined(
      ApiResource resource,
      ObjectRef object,
      @Nullable ScopedPolicy<?> policy,
      String why,
      List<? extends ScopedPolicy<?>> affected) {
    PolicyId id = policy == null ? null : PolicyId.of(policy);
    listeners.forEach(listener -> listener.undetermined(object, id));
    Missed all =
        missed.merge(
            new Cause(resource, id),
            new Missed(object, why, 1),
            (first, next) -> new Missed(first.first, first.why, first.objects + 1));
    markIncomplete(affected);
    return all.objects == 1;
  }

  private void markIncomplete(List<? extends ScopedPolicy<?>> policies) {
    policies.forEach(
        scoped -> countsOf(PolicyId.of(scoped)).coverage = ClusterAudit.Coverage.INCOMPLETE);
  }

  Set<PolicyId> incomplete() {
    return Set.copyOf(
        Maps.filterValues(
                countsByPolicy, counts -> counts.coverage == ClusterAudit.Coverage.INCOMPLETE)
            .keySet());
  }

  private Counts countsOf(PolicyId policy) {
    return countsByPolicy.computeIfAbsent(policy, unused -> new Counts());
  }

  ClusterAudit toAudit() {
    List<ClusterAudit.Skipped> all = new ArrayList<>(skipped);
    missed.forEach(
        (cause, some) ->
            all.add(new ClusterAudit.Skipped(cause.resource.toString(), format(cause, some))));
    if (all.size() > MAX_SKIPPED) {
      String rest = "and " + (all.size() - MAX_SKIPPED) + " more causes";
      all.subList(MAX_SKIPPED, all.size()).clear();
      all.add(new ClusterAudit.Skipped("*", rest));
    }
    List<ClusterAudit.PolicyTotals> totals = new ArrayList<>();
    countsByPolicy.forEach(
        (policy, counts) ->
            totals.add(
                new ClusterAudit.PolicyTotals(
                    policy, counts.coverage, counts.note, counts.violations, counts.exempted)));
    return new ClusterAudit(
        cluster, started, Instant.now(), objects, orphans, List.copyOf(all), totals);
  }

  private static String format(Cause cause, Missed some) {
    String more = some.objects == 1 ? "" : " and " + (some.objects - 1) + " more";
    String by = cause.policy == null ? "" : " by policy \"" + cause.policy.name() + "\"";
    return some.first + more + " could not be judged" + by + ": " + some.why;
  }
}
