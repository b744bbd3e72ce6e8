package dev.fleetgate.gateway.webhook;

import dev.fleetgate.gateway.evaluation.Evaluator;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.facts.ValueDecoder;
import dev.fleetgate.gateway.fleet.AdmissionRoute;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.fleet.quota.ClusterQuota;
import dev.fleetgate.gateway.fleet.routes.RouteHistory;
import dev.fleetgate.gateway.security.auth.AuthResult;
import dev.fleetgate.gateway.security.auth.Authenticator;
import dev.fleetgate.gateway.security.auth.CallerCredentials;
import dev.fleetgate.gateway.security.auth.SecretGenerations;
import dev.fleetgate.gateway.telemetry.metrics.ClusterMetrics;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.registry.snapshot.SnapshotCluster;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Stands in for a few of the fleet's clusters during the warm-up. Each has the real one's policies
 * and worker threads, but made-up facts and metrics that nobody reads. So no cluster, registry or
 * provider is asked.
 */
final class WarmUpFleet implements Supplier<Fleet> {
  private static final int MAX_CLUSTERS = 4;
  private static final String NAMESPACE =
      "{\"apiVersion\": \"v1\", \"kind\": \"Namespace\", \"metadata\": {\"name\": \"%s\"}}"
          .formatted(SamplePods.NAMESPACE);

  private final ClusterState state =
      new ClusterState(
          new SnapshotCluster<>(List.of(Json.parse(NAMESPACE)), List.of(), ValueDecoder.INSTANCE));
  private final Authenticator authenticator;
  private final ClusterMetrics metrics;
  private volatile Fleet fleet;

  WarmUpFleet(Fleet real, Authenticator authenticator, ClusterMetrics metrics) {
    this.authenticator = authenticator;
    this.metrics = metrics;
    this.fleet = real.withRoutes(Map.of());
  }

  @Override
  public Fleet get() {
    return fleet;
  }

  /** Takes clusters whose policies differ, and gives their names. */
  List<String> follow(Fleet real) {
    Authenticator caller = new Caller(authenticator, real.needsClientCertificates());
    Set<PolicyIndex> seen = new HashSet<>();
    Map<String, AdmissionRoute> routes = new LinkedHashMap<>();
    real.clusters().values().stream()
        .filter(cluster -> seen.add(cluster.evaluator().engine().policies()))
        .limit(MAX_CLUSTERS)
        .forEach(cluster -> routes.put(cluster.name(), route(cluster, caller)));
    fleet = real.withRoutes(routes);
    return List.copyOf(routes.keySet());
  }

  private AdmissionRoute route(ClusterContext real, Authenticator caller) {
    ClusterQuota quota = real.quota().countingIn(metrics, new SecretGenerations(0));
    Evaluator evaluator =
        new Evaluator(
            real.evaluator().engine(), state.facts(), quota.evaluating(), quota.quotas(), metrics);
    return new AdmissionRoute(
        real.name(),
        AdmissionRoute.Kind.CONFIGURED,
        new ClusterContext(
            real.compiled(), real.policies(), Set.of(), caller, state, evaluator, quota),
        new RouteHistory(real.policies().config(), System::nanoTime));
  }

  /** Needs certificates if the real fleet does, as that decides which TLS the listener uses. */
  private record Caller(Authenticator token, boolean needsCertificates) implements Authenticator {
    @Override
    public AuthResult check(CallerCredentials credentials) {
      return token.check(credentials);
    }
  }
}
