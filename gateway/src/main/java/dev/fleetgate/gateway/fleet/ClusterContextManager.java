package dev.fleetgate.gateway.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import dev.fleetgate.gateway.evaluation.Evaluator;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.PinFile;
import dev.fleetgate.gateway.facts.StateSource;
import dev.fleetgate.gateway.facts.Watches;
import dev.fleetgate.gateway.fleet.quota.ClusterQuota;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.CompiledConfig.ClusterPolicies;
import dev.fleetgate.gateway.policyset.StagedConfig;
import dev.fleetgate.gateway.security.auth.AgentTokenOwners;
import dev.fleetgate.gateway.security.auth.Authenticator;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.OwnerReads;
import dev.fleetgate.policies.spi.policy.Read;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens, keeps and retires cluster contexts as their files come and go. For one thread. */
final class ClusterContextManager {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterContextManager.class);

  private record Running(
      ClusterContext context,
      ActiveVersions latest,
      ActiveVersions active,
      @Nullable StateSource source,
      PinFile pin) {
    ClusterState state() {
      return context.state();
    }

    boolean isOf(StagedConfig.Placed placed, ClusterFiles files) {
      return latest.compiled().equals(placed.compiled())
          && latest.policies().trials().equals(placed.policies().trials())
          && latest.policies().hasRollout() == placed.policies().hasRollout()
          && context.policies().config().equals(files.config())
          && context.authenticator().equals(authenticatorOf(files))
          && Objects.equals(source, files.source().value());
    }
  }

  private final SharedResources shared;
  private final Path stateDir;
  private final LongSupplier nanoTime;
  private final Map<String, String> identityMismatches = new HashMap<>();
  private Map<String, Running> running = Map.of();

  ClusterContextManager(SharedResources shared, Path stateDir, LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.shared = shared;
    this.stateDir = stateDir;
  }

  /**
   * A cluster keeps its caches and connections unless its kubeconfig or snapshot changed, and its
   * whole context if nothing of it did.
   *
   * @param compiled as it was read, so that it stays the same while found clusters come and go
   */
  Map<String, ClusterContext> update(
      CompiledConfig compiled,
      List<StagedConfig.Placed> clusters,
      Map<String, ClusterFiles> filesByName,
      AgentTokenOwners agentTokens) {
    // A new connection must be checked against the UID that the old one has just learnt.
    syncPins();
    shared.configure(compiled.config());
    Map<String, Running> next = new HashMap<>();
    Map<String, ClusterContext> contexts = new LinkedHashMap<>();
    Map<List<Object>, Set<Read>> readsByPolicies = new HashMap<>();
    for (StagedConfig.Placed placed : clusters) {
      ClusterPolicies policies = placed.policies();
      String name = policies.config().name();
      ClusterFiles files = requireNonNull(filesByName.get(name));
      Running cluster = running.get(name);
      if (cluster == null || !cluster.isOf(placed, files) || canAdvance(cluster)) {
        Set<Read> reads =
            readsByPolicies.computeIfAbsent(
                List.of(policies.engine().policies(), policies.trials()),
                unused -> reads(compiled, policies));
        cluster = open(new ActiveVersions(placed.compiled(), policies), reads, files, cluster);
      }
      if (files.agent() != null) {
        files.agent().authorize(agentTokens);
      }
      contexts.put(name, cluster.context);
      next.put(name, cluster);
    }
    running.forEach((name, old) -> retire(old, next.get(name)));
    running = next;
    return Collections.unmodifiableMap(contexts);
  }

  /** Whether the next update may make a pending set's latest version active in some cluster. */
  boolean canAdvance() {
    return running.values().stream().anyMatch(this::canAdvance);
  }

  private boolean canAdvance(Running cluster) {
    return cluster.active.canAdvance(cluster.state().watches(), nanoTime.getAsLong());
  }

  /** Starts the caches for {@code latest}, and keeps those that earlier versions still read. */
  private ActiveVersions advance(
      ActiveVersions active, ActiveVersions latest, Set<Read> reads, Watches watches) {
    watches.prepare(reads);
    ActiveVersions next = active.towards(latest, watches, nanoTime.getAsLong());
    watches.keepEarlierFor(
        next.pending().isEmpty()
            ? Set.of()
            : Sets.difference(next.policies().engine().policies().reads(), reads));
    return next;
  }

  private static Set<Read> reads(CompiledConfig compiled, ClusterPolicies policies) {
    Set<Read> reads = new HashSet<>(policies.engine().policies().reads());
    reads.addAll(OwnerReads.of(policies.engine().policies(), policies.engine()).cached());
    policies.trials().forEach(trial -> reads.addAll(trial.change().added().reads()));
    if (compiled.audit().scheduled()) {
      reads.addAll(policies.auditPolicies().get().reads());
    }
    return reads;
  }

  private static Authenticator authenticatorOf(ClusterFiles files) {
    return requireNonNullElse(files.caller().value(), Authenticator.NOBODY);
  }

  private Running open(
      ActiveVersions latest, Set<Read> reads, ClusterFiles files, @Nullable Running old) {
    ClusterPolicies policies = latest.policies();
    StateSource source = files.source().value();
    ClusterQuota quota =
        old != null ? old.context.quota() : shared.quotaFor(policies.config().name());
    boolean samePin = old != null && old.pin.fits(policies.config());
    PinFile pin = old != null && samePin ? old.pin : new PinFile(stateDir, policies.config());
    ClusterState state;
    FactRouter facts;
    ActiveVersions active = latest;
    if (old != null && samePin && Objects.equals(old.source, source)) {
      state = old.state();
      facts = old.context.facts();
      active = advance(old.active, latest, reads, state.watches());
    } else {
      state = shared.open(source, pin.pin());
      facts = shared.facts(policies.config().name(), state);
      state.watches().follow(reads);
    }
    Engine engine = active.policies().engine();
    quota.metrics().policiesInForce(engine.policies().size());
    return new Running(
        new ClusterContext(
            active.compiled(),
            active.policies(),
            active.pending().keySet(),
            authenticatorOf(files),
            state,
            new Evaluator(engine, facts, quota.evaluating(), quota.quotas(), quota.metrics()),
            quota),
        latest,
        active,
        source,
        pin);
  }

  private void retire(Running old, @Nullable Running successor) {
    if (successor == null) {
      old.context.quota().metrics().remove();
      old.pin.delete();
      identityMismatches.remove(old.context.name());
    }
    if (successor == null || !successor.state().tunnels().equals(old.state().tunnels())) {
      old.state().tunnels().ifPresent(tunnels -> tunnels.authorize(token -> false));
    }
    if (successor == null || !successor.state().equals(old.state())) {
      shared.retire(old.state());
    }
  }

  /** Also lets caches follow tenants' namespaces, and the custom resources that policies list. */
  void syncPins() {
    running.forEach(
        (name, cluster) -> {
          String mismatch = cluster.state().identityMismatch().orElse("");
          cluster.pin.sync(!mismatch.isEmpty());
          cluster.state().watches().followNamespaces();
          cluster.state().watches().followResources(cluster.context.policies().engine().policies());
          if (!mismatch.equals(identityMismatches.put(name, mismatch)) && !mismatch.isEmpty()) {
            LOG.atError()
                .addKeyValue(LogKeys.CLUSTER, name)
                .addKeyValue(LogKeys.CAUSE, mismatch)
                .log("not the pinned cluster, so nothing that it says is believed");
          }
        });
  }

  /** The UID that a cluster is pinned to; empty while it is unknown or disputed. */
  String uidOf(String name) {
    Running cluster = running.get(name);
    return cluster == null || cluster.state().identityMismatch().isPresent()
        ? ""
        : cluster.pin.pin().uid();
  }

  /** Completes when the caches of the last update have synced or failed once. */
  Future<?> synced() {
    return Future.join(running.values().stream().map(each -> each.state().settled()).toList());
  }

  void close() {
    running.values().forEach(each -> each.state().close());
  }
}
