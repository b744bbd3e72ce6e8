package dev.fleetgate.gateway.registration.token;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.facts.RenewableToken;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.ClusterApi;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Renews the tokens that {@code join} issued. Each replica renews its own, since a new token does
 * not end an earlier one. A replica whose token has run out takes a peer's.
 */
public final class TokenRenewer {
  private static final Logger LOG = LoggerFactory.getLogger(TokenRenewer.class);
  private static final int MAX_CONCURRENT = 32;
  private static final Duration BETWEEN_PEER_REQUESTS = Duration.ofSeconds(10);
  private static final Duration BETWEEN_CLEANUPS = Duration.ofDays(1);

  private final Map<String, TokenRenewal> renewals = new ConcurrentHashMap<>();
  private final Path stateDir;
  private final InstantSource clock;
  private final Supplier<Future<List<Value>>> peers;
  private Future<List<Value>> ofPeers = Future.succeededFuture(List.of());
  private Instant peersAsked = Instant.EPOCH;
  private Instant cleaned = Instant.EPOCH;

  /** A cluster's token, and the connection that presents it. */
  public record Target(RenewableToken token, ClusterApi<Value> api) {}

  /** {@code peers} asks the other replicas for their {@link #encryptedTokens}, in bounded time. */
  public TokenRenewer(Path stateDir, InstantSource clock, Supplier<Future<List<Value>>> peers) {
    this.stateDir = stateDir;
    this.clock = clock;
    this.peers = peers;
  }

  /**
   * For one thread at a time. It blocks on files, but waits for no cluster or peer.
   *
   * @return completes when the next call can take the peers' tokens
   */
  public Future<?> tick(Map<String, Target> clusters) {
    Instant now = clock.instant();
    follow(clusters);
    renewals.values().forEach(renewal -> renewal.finish(now));
    exchangeWithPeers(now);
    long running = renewals.values().stream().filter(TokenRenewal::isRunning).count();
    // The most overdue go first, so that slow clusters cannot starve the others.
    renewals.entrySet().stream()
        .filter(entry -> entry.getValue().isDue(now))
        .sorted(Comparator.comparing(entry -> entry.getValue().dueAt()))
        .limit(MAX_CONCURRENT - running)
        .forEach(
            entry ->
                entry.getValue().start(requireNonNull(clusters.get(entry.getKey())).api(), now));
    cleanUp(now);
    return ofPeers;
  }

  private void follow(Map<String, Target> clusters) {
    renewals.keySet().retainAll(clusters.keySet());
    clusters.forEach(
        (name, target) -> {
          TokenRenewal known = renewals.get(name);
          if (known == null || !known.token().equals(target.token)) {
            renewals.put(name, new TokenRenewal(name, target.token));
          }
        });
  }

  private void exchangeWithPeers(Instant now) {
    if (!ofPeers.isComplete()) {
      return;
    }
    for (Value tokens : ofPeers.succeeded() ? ofPeers.result() : List.<Value>of()) {
      renewals.values().forEach(renewal -> renewal.offer(tokens.at(renewal.token().id())));
    }
    boolean ask =
        hasPassed(BETWEEN_PEER_REQUESTS, peersAsked, now)
            && renewals.values().stream()
                .anyMatch(each -> each.isFailing() || each.token().isOverdue(now));
    peersAsked = ask ? now : peersAsked;
    ofPeers = ask ? peers.get() : Future.succeededFuture(List.of());
  }

  /** Only after a renewal has shown that the clock agrees with an API server's. */
  private void cleanUp(Instant now) {
    if (!hasPassed(BETWEEN_CLEANUPS, cleaned, now)
        || renewals.values().stream().allMatch(each -> each.token().isOverdue(now))) {
      return;
    }
    cleaned = now;
    try {
      RenewableToken.deleteExpired(stateDir, now);
    } catch (IOException error) {
      LOG.warn("cannot delete the expired tokens in {}: {}", stateDir, Disk.cause(error));
    }
  }

  private static boolean hasPassed(Duration time, Instant since, Instant now) {
    return Duration.between(since, now).abs().compareTo(time) >= 0;
  }

  /** For a peer, which can decrypt those whose kubeconfigs it has. Safe on any thread. */
  public MapValue encryptedTokens() {
    Map<String, MapValue> byId = new HashMap<>();
    renewals.values().forEach(each -> byId.put(each.token().id(), each.token().encrypted()));
    MapValue.Builder tokens = MapValue.builder();
    byId.forEach(tokens::put);
    return tokens.build();
  }

  /** Empty unless {@code join} wrote the cluster's kubeconfig. Safe on any thread. */
  public Optional<MapValue> describe(String cluster) {
    return Optional.ofNullable(renewals.get(cluster)).map(TokenRenewal::describe);
  }

  public void bind(Metrics metrics, Supplier<Fleet> fleet) {
    metrics.gauge(
        "token_renewal_failing",
        "1 while the token that join issued for a cluster cannot be renewed or stored",
        List.of(Metrics.CLUSTER),
        rows -> {
          for (ClusterContext cluster : fleet.get().liveClusters().values()) {
            TokenRenewal renewal = renewals.get(cluster.name());
            rows.add(renewal != null && renewal.isFailing() ? 1 : 0, cluster.name());
          }
        });
    metrics.gauge(
        "token_expiry_timestamp_seconds",
        "When the token that the gateway renews for a cluster expires",
        List.of(Metrics.CLUSTER),
        rows ->
            renewals.forEach(
                (name, renewal) ->
                    rows.add((double) renewal.token().current().expires().getEpochSecond(), name)));
  }
}
