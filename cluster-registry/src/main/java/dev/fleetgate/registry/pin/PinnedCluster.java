package dev.fleetgate.registry.pin;

import dev.fleetgate.registry.Api;
import dev.fleetgate.registry.ApiException;
import dev.fleetgate.registry.BuiltInKinds;
import dev.fleetgate.registry.CacheStatus;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.Kind;
import dev.fleetgate.registry.Lookup;
import dev.fleetgate.registry.Resource;
import dev.fleetgate.registry.Selection;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives nothing from a connection until it has shown that it leads to the pinned cluster. */
public final class PinnedCluster<T> implements Cluster<T> {
  private static final String SYSTEM = "kube-system";
  private static final Resource NAMESPACES = BuiltInKinds.find(Kind.NAMESPACE).orElseThrow();
  private static final long BETWEEN_GLANCES = TimeUnit.MILLISECONDS.toNanos(200);

  /** For a cluster without a cache of Namespaces, whose address may come to lead elsewhere. */
  private static final long BETWEEN_ASKING = TimeUnit.MINUTES.toNanos(1);

  private final Cluster<T> cluster;
  private final Pin pin;
  private final Function<T, String> uidOf;
  private volatile String seen = "";
  private volatile long glanced = System.nanoTime();
  private volatile long confirmed = System.nanoTime();

  public PinnedCluster(Cluster<T> cluster, Pin pin, Function<T, String> uidOf) {
    this.cluster = cluster;
    this.pin = pin;
    this.uidOf = uidOf;
  }

  @Override
  public Optional<String> impostor() {
    return trusted() || seen.isEmpty() ? Optional.empty() : Optional.of(pin.refusal(seen));
  }

  private boolean trusted() {
    long now = System.nanoTime();
    if (seen.isEmpty() || now - glanced > BETWEEN_GLANCES) {
      glanced = now;
      T cached = cluster.cachedObject(Kind.NAMESPACE, "", SYSTEM);
      if (cached != null) {
        note(cached);
      } else if (now - confirmed > BETWEEN_ASKING) {
        confirmed = now;
        askPatiently();
      }
    }
    return seen.isEmpty() ? pin.uid().isEmpty() : pin.admits(seen);
  }

  private void note(T namespace) {
    seen = uidOf.apply(namespace);
    confirmed = System.nanoTime();
  }

  private Future<Void> askPatiently() {
    return cluster
        .api()
        .get(NAMESPACES, "", SYSTEM)
        .onSuccess(found -> found.ifPresent(this::note))
        .mapEmpty();
  }

  private String refusal() {
    return pin.refusal(seen.isEmpty() ? "(none)" : seen);
  }

  private <V> Future<Lookup<V>> ifTrusted(Supplier<Future<Lookup<V>>> lookup) {
    if (trusted()) {
      return lookup.get();
    }
    // Any answer over this connection will do, however early it was asked for.
    return cluster
        .fetchObject(Kind.NAMESPACE, "", SYSTEM, System.nanoTime() - BETWEEN_ASKING)
        .compose(
            system -> {
              if (system instanceof Lookup.Found<T> found) {
                note(found.value());
              }
              if (trusted()) {
                return lookup.get();
              }
              return Future.succeededFuture(
                  new Lookup.Unavailable<>(
                      system instanceof Lookup.Unavailable<T> unavailable
                          ? unavailable.cause()
                          : refusal()));
            });
  }

  private Future<Api<T>> trustedApi() {
    Future<Void> asked = trusted() ? Future.succeededFuture() : askPatiently();
    return asked.compose(
        unused ->
            trusted()
                ? Future.succeededFuture(cluster.api())
                : Future.failedFuture(
                    new ApiException(ApiException.Reason.WRONG_CLUSTER, refusal())));
  }

  @Override
  public void watch(Set<Kind> kinds) {
    cluster.watch(kinds);
  }

  @Override
  public Future<Void> settled() {
    return cluster
        .settled()
        .andThen(
            unused -> {
              if (cluster.cachedObject(Kind.NAMESPACE, "", SYSTEM) == null && seen.isEmpty()) {
                askPatiently();
              }
            });
  }

  @Override
  public @Nullable Resource cachedResource(Kind kind) {
    return trusted() ? cluster.cachedResource(kind) : null;
  }

  @Override
  public Future<Lookup<Resource>> fetchResource(Kind kind, long arrival) {
    return ifTrusted(() -> cluster.fetchResource(kind, arrival));
  }

  @Override
  public @Nullable T cachedObject(Kind kind, String namespace, String name) {
    return trusted() ? cluster.cachedObject(kind, namespace, name) : null;
  }

  @Override
  public Future<Lookup<T>> fetchObject(Kind kind, String namespace, String name, long arrival) {
    return ifTrusted(() -> cluster.fetchObject(kind, namespace, name, arrival));
  }

  @Override
  public @Nullable List<T> cachedObjects(Selection<T> selection) {
    return trusted() ? cluster.cachedObjects(selection) : null;
  }

  @Override
  public Future<Lookup<List<T>>> fetchObjects(Selection<T> selection, long arrival) {
    return ifTrusted(() -> cluster.fetchObjects(selection, arrival));
  }

  @Override
  public Future<Lookup<T>> reviewAccess(byte[] review) {
    return ifTrusted(() -> cluster.reviewAccess(review));
  }

  @Override
  public Api<T> api() {
    return new GatedApi<>(this::trustedApi);
  }

  @Override
  public List<CacheStatus> caches() {
    return cluster.caches();
  }

  @Override
  public void close() {
    cluster.close();
  }
}
