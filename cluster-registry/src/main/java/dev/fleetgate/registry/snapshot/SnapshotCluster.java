package dev.fleetgate.registry.snapshot;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.registry.BuiltInKinds;
import dev.fleetgate.registry.CacheStatus;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.ClusterApi;
import dev.fleetgate.registry.Decoder;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.Lookup;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.Selection;
import dev.fleetgate.registry.WatchScope;
import dev.fleetgate.registry.store.ObjectStore;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster whose whole state is given. What it lacks is absent, and its futures are complete. */
public final class SnapshotCluster<T> implements Cluster<T> {
  private final Map<GroupVersionKind, ResourceEndpoint> customResources = new HashMap<>();
  private final Map<GroupVersionKind, ObjectStore<T>> stores = new HashMap<>();
  private volatile Set<WatchScope> watched = Set.of(WatchScope.all(GroupVersionKind.NAMESPACE));

  /**
   * Places the objects as {@code kubectl apply} would: a namespaced one without a namespace is in
   * {@code default}, a cluster-scoped one is in none, and the last of a name wins.
   *
   * @param customResources what the snapshot's CRDs define. Any other kind that is not built in is
   *     namespaced if one of its objects has a namespace.
   */
  public SnapshotCluster(
      List<T> objects, List<ResourceEndpoint> customResources, Decoder<T> decoder) {
    for (T object : objects) {
      Decoder.Identity identity = decoder.identify(object);
      GroupVersionKind kind = identity.kind();
      this.customResources.merge(
          kind,
          new ResourceEndpoint(kind, guessPlural(kind), !identity.namespace().isEmpty()),
          (known, next) -> known.namespaced() ? known : next);
    }
    customResources.forEach(resource -> this.customResources.put(resource.kind(), resource));
    for (T object : objects) {
      Decoder.Identity identity = decoder.identify(object);
      boolean namespaced = requireNonNull(cachedResource(identity.kind())).namespaced();
      String namespace = identity.namespace().isEmpty() ? "default" : identity.namespace();
      stores
          .computeIfAbsent(identity.kind(), kind -> new ObjectStore<>())
          .put(namespaced ? namespace : "", identity.name(), object, 0);
    }
  }

  @Override
  public void watch(Set<WatchScope> scopes) {
    Set<WatchScope> all = new HashSet<>(scopes);
    all.add(WatchScope.all(GroupVersionKind.NAMESPACE));
    watched = all;
  }

  @Override
  public Future<Void> settled() {
    return Future.succeededFuture();
  }

  @Override
  public @Nullable ResourceEndpoint cachedResource(GroupVersionKind kind) {
    return BuiltInKinds.find(kind).orElse(customResources.get(kind));
  }

  @Override
  public Future<Lookup<ResourceEndpoint>> fetchResource(GroupVersionKind kind, long arrival) {
    return answer(cachedResource(kind));
  }

  @Override
  public @Nullable ResourceEndpoint cachedKind(String apiVersion, String plural) {
    return Stream.concat(BuiltInKinds.all().stream(), customResources.values().stream())
        .filter(each -> each.isAt(apiVersion, plural))
        .findFirst()
        .orElse(null);
  }

  @Override
  public Future<Lookup<ResourceEndpoint>> fetchKind(
      String apiVersion, String plural, long arrival) {
    return answer(cachedKind(apiVersion, plural));
  }

  @Override
  public Future<Lookup<T>> fetchDocument(String path, Function<byte[], T> parse, long arrival) {
    return Future.succeededFuture(new Lookup.Unavailable<>("a snapshot has no API server"));
  }

  @Override
  public @Nullable T cachedObject(GroupVersionKind kind, String namespace, String name) {
    ObjectStore<T> store = stores.get(kind);
    return store == null ? null : store.get(namespace, name);
  }

  @Override
  public Future<Lookup<T>> fetchObject(
      GroupVersionKind kind, String namespace, String name, long arrival) {
    return answer(cachedObject(kind, namespace, name));
  }

  @Override
  public @Nullable List<T> cachedObjects(Selection<T> selection) {
    ObjectStore<T> store = stores.get(selection.kind());
    List<T> selected = store == null ? List.of() : store.select(selection);
    return selected.isEmpty() ? null : selected;
  }

  @Override
  public Future<Lookup<List<T>>> fetchObjects(Selection<T> selection, long arrival) {
    return answer(cachedObjects(selection));
  }

  @Override
  public Future<Lookup<T>> reviewAccess(String namespace, byte[] review) {
    return Future.succeededFuture(new Lookup.Unavailable<>("a snapshot has no authorizer"));
  }

  @Override
  public ClusterApi<T> api() {
    Map<ResourceEndpoint, ObjectStore<T>> byResource = new HashMap<>();
    stores.forEach((kind, store) -> byResource.put(requireNonNull(cachedResource(kind)), store));
    return new SnapshotApi<>(byResource);
  }

  @Override
  public List<CacheStatus> caches(Predicate<WatchScope> chosen) {
    return watched.stream()
        .filter(chosen)
        .map(WatchScope::kind)
        .distinct()
        .sorted(Comparator.comparing(GroupVersionKind::toString))
        .map(this::status)
        .toList();
  }

  @Override
  public void close() {}

  private CacheStatus status(GroupVersionKind kind) {
    if (cachedResource(kind) == null) {
      return new CacheStatus(
          kind, CacheStatus.State.NOT_SERVED, 0, "the snapshot has no CRD or object of this kind");
    }
    ObjectStore<T> store = stores.get(kind);
    return new CacheStatus(kind, CacheStatus.State.SYNCED, store == null ? 0 : store.size(), "");
  }

  private static <V> Future<Lookup<V>> answer(@Nullable V value) {
    return Future.succeededFuture(
        value == null ? new Lookup.Absent<>() : new Lookup.Found<>(value));
  }

  private static String guessPlural(GroupVersionKind kind) {
    String singular = kind.kind().toLowerCase(Locale.ROOT);
    if (singular.matches(".*[^aeiou]y")) {
      return singular.substring(0, singular.length() - 1) + "ies";
    }
    return singular + (singular.matches(".*(s|x|z|ch|sh)") ? "es" : "s");
  }
}
