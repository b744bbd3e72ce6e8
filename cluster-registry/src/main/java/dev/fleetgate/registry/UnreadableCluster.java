package dev.fleetgate.registry;

import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A cluster for which every lookup and call fails with the given cause. */
public record UnreadableCluster<T>(String cause) implements Cluster<T> {
  @Override
  public void watch(Set<WatchScope> scopes) {}

  @Override
  public Future<Void> settled() {
    return Future.succeededFuture();
  }

  @Override
  public @Nullable ResourceEndpoint cachedResource(GroupVersionKind kind) {
    return null;
  }

  @Override
  public Future<Lookup<ResourceEndpoint>> fetchResource(GroupVersionKind kind, long arrival) {
    return unavailable();
  }

  @Override
  public @Nullable ResourceEndpoint cachedKind(String apiVersion, String plural) {
    return null;
  }

  @Override
  public Future<Lookup<ResourceEndpoint>> fetchKind(
      String apiVersion, String plural, long arrival) {
    return unavailable();
  }

  @Override
  public Future<Lookup<T>> fetchDocument(String path, Function<byte[], T> parse, long arrival) {
    return unavailable();
  }

  @Override
  public @Nullable T cachedObject(GroupVersionKind kind, String namespace, String name) {
    return null;
  }

  @Override
  public Future<Lookup<T>> fetchObject(
      GroupVersionKind kind, String namespace, String name, long arrival) {
    return unavailable();
  }

  @Override
  public @Nullable List<T> cachedObjects(Selection<T> selection) {
    return null;
  }

  @Override
  public Future<Lookup<List<T>>> fetchObjects(Selection<T> selection, long arrival) {
    return unavailable();
  }

  @Override
  public Future<Lookup<T>> reviewAccess(String namespace, byte[] review) {
    return unavailable();
  }

  @Override
  public ClusterApi<T> api() {
    return new RefusingApi<>(cause);
  }

  @Override
  public List<CacheStatus> caches(Predicate<WatchScope> chosen) {
    return List.of();
  }

  @Override
  public void close() {}

  private <V> Future<Lookup<V>> unavailable() {
    return Future.succeededFuture(new Lookup.Unavailable<>(cause));
  }
}
