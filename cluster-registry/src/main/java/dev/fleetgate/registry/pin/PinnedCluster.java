package dev.fleetgate.registry.pin;

import dev.fleetgate.registry.ApiException;
import dev.fleetgate.registry.CacheStatus;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.ClusterApi;
import dev.fleetgate.registry.ForwardingApi;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.IdentifiedCluster;
import dev.fleetgate.registry.Lookup;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.Selection;
import dev.fleetgate.registry.WatchScope;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Returns nothing from a connection until its UID shows that it leads to the pinned cluster. */
public final class PinnedCluster<T> implements Cluster<T> {
  /** How long one read of the UID is valid for lookups and calls. Informers check it themselves. */
  private static final long UID_MAX_AGE = TimeUnit.SECONDS.toNanos(1);

  /** So that the status follows an idle cluster that has no caches. */
  private static final long IDLE_READ_INTERVAL = TimeUnit.MINUTES.toNanos(1);

  private final IdentifiedCluster<T> cluster;
  private final Pin pin;
  private volatile long lastIdleReading = System.nanoTime();

  public PinnedCluster(IdentifiedCluster<T> cluster, Pin pin) {
    this.cluster = cluster;
    this.pin = pin;
  }

  @Override
  public Optional<String> identityMismatch() {
    long now = System.nanoTime();
    if (now - lastIdleReading > IDLE_READ_INTERVAL) {
      lastIdleReading = now;
      if (!cluster.identifiedSince(now - IDLE_READ_INTERVAL)) {
        cluster.readUid();
      }
    }
    return cluster.uid().filter(uid -> !pin.accepts(uid)).map(pin::mismatchMessage);
  }

  private boolean trusted() {
    Optional<String> uid = cluster.uid();
    return uid.isPresent() ? pin.accepts(uid.get()) : pin.uid().isEmpty();
  }

  /** The pin is asked last, as the UID may change while the cache is read. */
  private <V> @Nullable V trustedHit(@Nullable V hit) {
    return hit != null && trusted() ? hit : null;
  }

  private String refusal() {
    return pin.mismatchMessage(cluster.uid().orElse(IdentifiedCluster.NO_UID));
  }

  /** The UID is read in parallel with the lookup, so that the two take no longer than one. */
  private <V> Future<Lookup<V>> ifTrusted(Supplier<Future<Lookup<V>>> lookup) {
    long since = System.nanoTime() - UID_MAX_AGE;
    if (cluster.identifiedSince(since)) {
      return trusted() ? lookup.get().map(this::unlessReplaced) : Future.succeededFuture(refused());
    }
    Future<Lookup<String>> reading = cluster.fetchUid(since);
    // A cluster that is known to be another one is not even asked.
    Future<Lookup<V>> early = trusted() || cluster.uid().isEmpty() ? lookup.get() : null;
    return reading.compose(
        uid -> {
          if (uid instanceof Lookup.Unavailable<String> unknown && !pin.uid().isEmpty()) {
            return Future.succeededFuture(unknown.cast());
          }
          if (!trusted()) {
            return Future.succeededFuture(refused());
          }
          return (early == null ? lookup.get() : early).map(this::unlessReplaced);
        });
  }

  private <V> Lookup<V> unlessReplaced(Lookup<V> answer) {
    return trusted() ? answer : refused();
  }

  private <V> Lookup<V> refused() {
    return new Lookup.Unavailable<>(refusal());
  }

  private Future<ClusterApi<T>> trustedApi() {
    Future<?> identified =
        cluster.identifiedSince(System.nanoTime() - UID_MAX_AGE)
            ? Future.succeededFuture()
            : cluster.readUid().recover(this::unlessUnpinned);
    return identified.compose(
        unused ->
            trusted()
                ? Future.succeededFuture(cluster.api())
                : Future.failedFuture(
                    new ApiException(ApiException.Reason.WRONG_CLUSTER, refusal())));
  }

  /**
   * Without a pin there is nothing to compare the UID with, so its role need not allow the read.
   */
  private Future<String> unlessUnpinned(Throwable thrown) {
    boolean forbidden =
        thrown instanceof ApiException error && error.reason() == ApiException.Reason.FORBIDDEN;
    return forbidden && pin.uid().isEmpty()
        ? Future.succeededFuture()
        : Future.failedFuture(thrown);
  }

  @Override
  public void watch(Set<WatchScope> scopes) {
    cluster.watch(scopes);
  }

  @Override
  public Future<Void> settled() {
    return cluster
        .settled()
        .andThen(
            unused -> {
              if (cluster.uid().isEmpty()) {
                cluster.readUid();
              }
            });
  }

  @Override
  public boolean isListing(WatchScope scope) {
    return cluster.isListing(scope);
  }

  @Override
  public @Nullable ResourceEndpoint cachedResource(GroupVersionKind kind) {
    return trustedHit(cluster.cachedResource(kind));
  }

  @Override
  public Future<Lookup<ResourceEndpoint>> fetchResource(GroupVersionKind kind, long arrival) {
    return ifTrusted(() -> cluster.fetchResource(kind, arrival));
  }

  @Override
  public @Nullable ResourceEndpoint cachedKind(String apiVersion, String plural) {
    return trustedHit(cluster.cachedKind(apiVersion, plural));
  }

  @Override
  public Future<Lookup<ResourceEndpoint>> fetchKind(
      String apiVersion, String plural, long arrival) {
    return ifTrusted(() -> cluster.fetchKind(apiVersion, plural, arrival));
  }

  @Override
  public Future<Lookup<T>> fetchDocument(String path, Function<byte[], T> parse, long arrival) {
    return ifTrusted(() -> cluster.fetchDocument(path, parse, arrival));
  }

  @Override
  public @Nullable T cachedObject(GroupVersionKind kind, String namespace, String name) {
    return trustedHit(cluster.cachedObject(kind, namespace, name));
  }

  @Override
  public Future<Lookup<T>> fetchObject(
      GroupVersionKind kind, String namespace, String name, long arrival) {
    return ifTrusted(() -> cluster.fetchObject(kind, namespace, name, arrival));
  }

  @Override
  public @Nullable List<T> cachedObjects(Selection<T> selection) {
    return trustedHit(cluster.cachedObjects(selection));
  }

  @Override
  public boolean isKnownEmpty(Selection<T> selection) {
    return cluster.isKnownEmpty(selection) && trusted();
  }

  @Override
  public Future<Lookup<List<T>>> fetchObjects(Selection<T> selection, long arrival) {
    return ifTrusted(() -> cluster.fetchObjects(selection, arrival));
  }

  @Override
  public Future<Lookup<T>> reviewAccess(String namespace, byte[] review) {
    return ifTrusted(() -> cluster.reviewAccess(namespace, review));
  }

  @Override
  public ClusterApi<T> api() {
    return new ForwardingApi<>(this::trustedApi);
  }

  @Override
  public List<CacheStatus> caches(Predicate<WatchScope> chosen) {
    return cluster.caches(chosen);
  }

  @Override
  public void close() {
    cluster.close();
  }
}
