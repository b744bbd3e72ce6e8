package dev.fleetgate.registry.snapshot;

import dev.fleetgate.registry.ApiException;
import dev.fleetgate.registry.BuiltInKinds;
import dev.fleetgate.registry.CacheStatus;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.ClusterApi;
import dev.fleetgate.registry.ForwardingApi;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.Lookup;
import dev.fleetgate.registry.ObjectPage;
import dev.fleetgate.registry.ResourceCatalog;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.Selection;
import dev.fleetgate.registry.WatchScope;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot that was taken of some parts of a cluster. What it lacks is absent only within those
 * parts, and unavailable anywhere else.
 */
public final class CapturedCluster<T> implements Cluster<T> {
  private final SnapshotCluster<T> objects;
  private final ServedResources served;
  private final Map<String, byte[]> documents;
  private final Map<GroupVersionKind, List<CapturedPart>> parts;

  /** {@code documents} are the API server's answers, by their path. */
  public CapturedCluster(
      SnapshotCluster<T> objects,
      ServedResources served,
      Map<String, byte[]> documents,
      List<CapturedPart> parts) {
    this.objects = objects;
    this.served = served;
    this.documents = documents;
    this.parts = parts.stream().collect(Collectors.groupingBy(part -> part.scope().kind()));
  }

  private boolean knows(WatchScope wanted) {
    ResourceEndpoint resource = served.all().get(wanted.kind());
    if (resource == null) {
      return !served.isUnknown(wanted.kind().apiVersion());
    }
    return isNowhere(resource, wanted)
        || parts.getOrDefault(wanted.kind(), List.of()).stream()
            .anyMatch(part -> part.covers(wanted));
  }

  /** Every snapshot has all Namespaces, and one that does not exist holds nothing. */
  private boolean isNowhere(ResourceEndpoint resource, WatchScope wanted) {
    if (wanted.namespace().isEmpty()) {
      return resource.namespaced() && !wanted.name().isEmpty();
    }
    return !resource.namespaced()
        || objects.cachedObject(GroupVersionKind.NAMESPACE, "", wanted.namespace()) == null;
  }

  private boolean knows(Selection<T> selection) {
    return knows(
        new WatchScope(selection.kind(), selection.namespace(), "", selection.labelSelector()));
  }

  /** It names no object, as a policy may have made that name of Secret data. */
  private static String notCaptured(GroupVersionKind kind) {
    return "the snapshot did not capture these objects of " + kind + "; take a new one";
  }

  private static <V> Future<Lookup<V>> unavailable(String cause) {
    return Future.succeededFuture(new Lookup.Unavailable<>(cause));
  }

  private <V> Future<Lookup<V>> discovered(String apiVersion, @Nullable V found) {
    if (found != null) {
      return Future.succeededFuture(new Lookup.Found<>(found));
    }
    return served.isUnknown(apiVersion)
        ? unavailable(apiVersion + " did not answer when the snapshot was taken")
        : Future.succeededFuture(new Lookup.Absent<>());
  }

  @Override
  public void watch(Set<WatchScope> scopes) {
    objects.watch(scopes);
  }

  @Override
  public Future<Void> settled() {
    return objects.settled();
  }

  /** Files beside the captured one can add custom kinds. */
  @Override
  public @Nullable ResourceEndpoint cachedResource(GroupVersionKind kind) {
    ResourceEndpoint resource = served.all().get(kind);
    return resource != null || BuiltInKinds.find(kind).isPresent()
        ? resource
        : objects.cachedResource(kind);
  }

  @Override
  public Future<Lookup<ResourceEndpoint>> fetchResource(GroupVersionKind kind, long arrival) {
    return discovered(kind.apiVersion(), cachedResource(kind));
  }

  @Override
  public @Nullable ResourceEndpoint cachedKind(String apiVersion, String plural) {
    ResourceEndpoint resource = objects.cachedKind(apiVersion, plural);
    return resource == null ? null : cachedResource(resource.kind());
  }

  @Override
  public Future<Lookup<ResourceEndpoint>> fetchKind(
      String apiVersion, String plural, long arrival) {
    return discovered(apiVersion, cachedKind(apiVersion, plural));
  }

  @Override
  public Future<Lookup<T>> fetchDocument(String path, Function<byte[], T> parse, long arrival) {
    byte[] document = documents.get(path);
    // That page has the address of whichever API server answered.
    return path.equals("/api")
        ? unavailable("a snapshot does not hold /api")
        : discovered(
            path.replaceFirst("^/apis/", ""), document == null ? null : parse.apply(document));
  }

  @Override
  public @Nullable T cachedObject(GroupVersionKind kind, String namespace, String name) {
    return objects.cachedObject(kind, namespace, name);
  }

  @Override
  public Future<Lookup<T>> fetchObject(
      GroupVersionKind kind, String namespace, String name, long arrival) {
    return name.isEmpty()
            || cachedObject(kind, namespace, name) != null
            || knows(new WatchScope(kind, namespace, name, ""))
        ? objects.fetchObject(kind, namespace, name, arrival)
        : unavailable(notCaptured(kind));
  }

  @Override
  public @Nullable List<T> cachedObjects(Selection<T> selection) {
    return knows(selection) ? objects.cachedObjects(selection) : null;
  }

  @Override
  public Future<Lookup<List<T>>> fetchObjects(Selection<T> selection, long arrival) {
    return knows(selection)
        ? objects.fetchObjects(selection, arrival)
        : unavailable(notCaptured(selection.kind()));
  }

  @Override
  public Future<Lookup<T>> reviewAccess(String namespace, byte[] review) {
    return objects.reviewAccess(namespace, review);
  }

  @Override
  public ClusterApi<T> api() {
    return new Api(objects.api());
  }

  @Override
  public List<CacheStatus> caches(Predicate<WatchScope> chosen) {
    return objects.caches(chosen).stream()
        .map(
            cache ->
                parts.containsKey(cache.kind()) || knows(WatchScope.all(cache.kind()))
                    ? cache
                    : new CacheStatus(
                        cache.kind(), CacheStatus.State.UNREACHABLE, 0, notCaptured(cache.kind())))
        .toList();
  }

  @Override
  public void close() {}

  /** It offers all that the cluster served, so that an audit can tell what it has missed. */
  private final class Api extends ForwardingApi<T> {
    Api(ClusterApi<T> ofObjects) {
      super(() -> Future.succeededFuture(ofObjects));
    }

    @Override
    public Future<ResourceCatalog> discover(Predicate<String> groups) {
      return Future.succeededFuture(
          new ResourceCatalog(
              served.catalog().resources().stream()
                  .filter(stored -> groups.test(stored.versions().get(0).kind().group()))
                  .toList(),
              served.catalog().failures()));
    }

    @Override
    public Future<ObjectPage<T>> list(
        ResourceEndpoint resource,
        String namespace,
        String labelSelector,
        int limit,
        String token) {
      return knows(new WatchScope(resource.kind(), namespace, "", labelSelector))
          ? super.list(resource, namespace, labelSelector, limit, token)
          : Future.failedFuture(
              new ApiException(ApiException.Reason.OTHER, notCaptured(resource.kind())));
    }
  }
}
