package dev.fleetgate.gateway.audit;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.RateLimitedClient;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.load.UnavailablePolicy;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.Validator;
import dev.fleetgate.registry.ApiException;
import dev.fleetgate.registry.BuiltInKinds;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ObjectPage;
import dev.fleetgate.registry.ResourceCatalog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One audit of one cluster. */
public final class Auditor {
  private static final Logger LOG = LoggerFactory.getLogger(Auditor.class);
  private static final Duration CACHE_SYNC_TIMEOUT = Duration.ofSeconds(30);

  private final ClusterConfig config;
  private final Supplier<PolicyIndex> auditPolicies;
  private final ClusterState state;
  private final FactRouter facts;
  private final RateLimitedClient client;
  private final AuditCpuLimiter limiter;
  private final List<AuditListener> listeners;
  private final AuditTotals totals;
  private final VersionDeduplicator deduplicator = new VersionDeduplicator();

  public Auditor(
      CompiledConfig.ClusterPolicies policies,
      ClusterState state,
      FactRouter facts,
      RateLimitedClient client,
      AuditCpuLimiter limiter,
      List<AuditListener> listeners) {
    this.config = policies.config();
    this.auditPolicies = policies.auditPolicies();
    this.state = state;
    this.facts = facts;
    this.client = client;
    this.limiter = limiter;
    this.listeners = listeners;

    this.totals = new AuditTotals(config.name(), listeners);
  }

  /**
   * Errors are part of the result. Throws {@link CancellationException} if interrupted.
   *
   * @param stale empty, or why the objects may not be the present ones; no total is then complete
   */
  public ClusterAudit run(String stale) {
    PolicyIndex policies = totals.register(skipUnavailable(auditPolicies.get()));
    if (!stale.isEmpty()) {
      totals.skip("*", stale, policies.all());
    }
    try {
      client.await(() -> state.settled().timeout(CACHE_SYNC_TIMEOUT).otherwiseEmpty());
      Predicate<String> needed =
          group ->
              policies.all().stream().anyMatch(scoped -> AuditPlan.reachesGroup(scoped, group));
      ResourceCatalog catalog = client.await(() -> state.api().discover(needed));
      boolean snapshot = config.isSnapshot();
      AuditPlan plan = AuditPlan.of(catalog, policies, snapshot, totals);
      execute(snapshot ? plan : plan.limitTenantLists(this::namespaces, totals));
    } catch (ApiException error) {
      totals.skip("*", error.text(), policies.all());
    } catch (CancellationException stopped) {
      throw stopped;
    } catch (RuntimeException fault) {
      LOG.atError()
          .addKeyValue(LogKeys.CLUSTER, config.name())
          .setCause(fault)
          .log("internal error in an audit");
      totals.skip("*", "internal error; the log has the cause", policies.all());
    }
    return totals.toAudit();
  }

  /** Gives the policies of the sets that can be used. */
  private PolicyIndex skipUnavailable(PolicyIndex policies) {
    for (ScopedPolicy<Policy> scoped : policies.all()) {
      if (scoped.policy() instanceof UnavailablePolicy set && set instanceof Validator) {
        totals.skip("*", set.cause(), List.of(scoped));
      }
    }
    return policies.only(scoped -> !(scoped.policy() instanceof UnavailablePolicy));
  }

  private void execute(AuditPlan plan) {
    listeners.forEach(listener -> listener.planned(plan.tasks().size()));
    // A snapshot can hold one kind in several versions, of which a policy may be shown only some.
    Set<PolicyId> partlyShown = config.isSnapshot() ? totals.incomplete() : Set.of();
    String clusterError = "";
    for (AuditPlan.Task task : plan.tasks()) {
      String cause = clusterError;
      try {
        if (clusterError.isEmpty()) {
          list(task);
          reportListed(task, partlyShown);
        }
      } catch (ApiException error) {
        cause = error.text();
        // One hung aggregated API is no reason to give up, but a hung cluster is.
        clusterError =
            error.reason() == ApiException.Reason.NO_ANSWER && !isReachable() ? cause : "";
      }
      if (!cause.isEmpty()) {
        totals.skip(task.collection().toString(), cause, task.policies().all());
      }
      listeners.forEach(AuditListener::listed);
    }
  }

  private void reportListed(AuditPlan.Task task, Set<PolicyId> except) {
    List<PolicyId> shown =
        task.policies().all().stream()
            .map(PolicyId::of)
            .filter(id -> !except.contains(id))
            .toList();
    listeners.forEach(each -> each.listedAll(task.resource().kind(), task.namespace(), shown));
  }

  /** Leaves out terminating namespaces, which may have lost their Role already. */
  private List<String> namespaces() {
    List<String> names = new ArrayList<>();
    ListPager pager =
        new ListPager(
            state.api(), client, BuiltInKinds.find(GroupVersionKind.NAMESPACE).orElseThrow(), "");
    while (pager.hasMore()) {
      pager.read(
          pager.fetch(),
          namespace -> {
            if (!StoredObjects.isBeingDeleted(namespace)) {
              names.add(StoredObjects.name(namespace));
            }
          });
    }
    return names;
  }

  private boolean isReachable() {
    return client.await(() -> state.api().discover(group -> false).map(true).otherwise(false));
  }

  private void list(AuditPlan.Task task) {

    // An audit ignores both failurePolicy and observe.
    Engine engine = new Engine(config.name(), config.labels(), task.policies(), false, false);
    ListPager pager = new ListPager(state.api(), client, task.resource(), task.namespace());
    while (pager.hasMore()) {
      ObjectPage<Value> page = pager.fetch();
      PageFacts known = new PageFacts(facts, client);
      PageEvaluator evaluator =
          new PageEvaluator(
              engine, task, known, limiter, totals, config.isSnapshot(), deduplicator);
      limiter.withPermit(() -> pager.read(page, evaluator::evaluate));
    }
  }
}
