package dev.fleetgate.registry;

import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One cluster's state, and no other's. Every method is safe on any thread and none blocks.
 *
 * <p>A {@code cached} method gives a hit from a fresh cache, or null. Null never means absent: call
 * the matching {@code fetch} method. Its future never fails and ends within a bounded time, on any
 * thread. {@code arrival} is the {@link System#nanoTime} at which the asking request arrived: only
 * a lookup that started later may be shared with it. A namespace is empty for a cluster-scoped
 * kind.
 */
public interface Cluster<T> {
  /**
   * Keeps caches for Namespaces and for just these scopes. A cache that is no longer wanted serves
   * until those that take its place have synced or failed once.
   */
  void watch(Set<WatchScope> scopes);

  /**
   * Completes when every watched scope has synced or failed its first attempt. It may never do so.
   */
  Future<Void> settled();

  /** Whether no fresh cache covers the scope, and one that will is still on its first attempt. */
  default boolean isListing(WatchScope scope) {
    return false;
  }

  @Nullable ResourceEndpoint cachedResource(GroupVersionKind kind);

  Future<Lookup<ResourceEndpoint>> fetchResource(GroupVersionKind kind, long arrival);

  /** As {@link #cachedResource}, by the plural in a URL. */
  @Nullable ResourceEndpoint cachedKind(String apiVersion, String plural);

  Future<Lookup<ResourceEndpoint>> fetchKind(String apiVersion, String plural, long arrival);

  /**
   * {@code /version}, or a page of discovery such as {@code /apis/apps}. It is never cached, and
   * any other path is absent.
   */
  Future<Lookup<T>> fetchDocument(String path, Function<byte[], T> parse, long arrival);

  @Nullable T cachedObject(GroupVersionKind kind, String namespace, String name);

  /** An object of a kind that the cluster does not serve is absent. */
  Future<Lookup<T>> fetchObject(GroupVersionKind kind, String namespace, String name, long arrival);

  /** Ordered by namespace and name. An empty result is a miss. */
  @Nullable List<T> cachedObjects(Selection<T> selection);

  /**
   * Whether a fresh cache holds none of these objects, or discovery lacked their kind a moment ago.
   * It may lag as a hit does, so it is for inventories, and no proof that an object is absent.
   */
  default boolean isKnownEmpty(Selection<T> selection) {
    return false;
  }

  /** Ordered by namespace and name. An empty result is absent. */
  Future<Lookup<List<T>>> fetchObjects(Selection<T> selection, long arrival);

  /**
   * Posts a SubjectAccessReview, or in a namespace a LocalSubjectAccessReview, given as JSON. It
   * gives the answered review, and is never cached.
   */
  Future<Lookup<T>> reviewAccess(String namespace, byte[] review);

  ClusterApi<T> api();

  /** Why it is not trusted, if the connection leads to another cluster than it should. */
  default Optional<String> identityMismatch() {
    return Optional.empty();
  }

  /** One status for each kind, combined from the watches that the predicate selects. */
  List<CacheStatus> caches(Predicate<WatchScope> chosen);

  /** Stops the watches and closes the connections. Lookups in flight may still finish. */
  void close();
}
