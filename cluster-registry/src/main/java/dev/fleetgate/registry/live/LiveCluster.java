package dev.fleetgate.registry.live;

import dev.fleetgate.registry.CacheStatus;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.ClusterApi;
import dev.fleetgate.registry.Decoder;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.IdentifiedCluster;
import dev.fleetgate.registry.Lookup;
import dev.fleetgate.registry.Projection;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.Selection;
import dev.fleetgate.registry.WatchScope;
import dev.fleetgate.registry.informer.CacheStatusLog;
import dev.fleetgate.registry.informer.ClusterAccess;
import dev.fleetgate.registry.informer.ClusterUid;
import dev.fleetgate.registry.informer.Informer;
import dev.fleetgate.registry.informer.Informers;
import dev.fleetgate.registry.informer.RestoreDetector;
import dev.fleetgate.registry.lookup.DirectReader;
import dev.fleetgate.registry.lookup.LookupScheduler;
import dev.fleetgate.registry.store.ObjectStore;
import dev.fleetgate.registry.support.ApiFailure;
import dev.fleetgate.registry.support.ClusterLoop;
import dev.fleetgate.registry.support.ConnectLimiter;
import dev.fleetgate.registry.support.ConnectPermit;
import dev.fleetgate.registry.transport.ApiDiscovery;
import dev.fleetgate.registry.transport.ApiRequest;
import dev.fleetgate.registry.transport.ApiServer;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A running cluster: informers for hits, and direct lookups for everything else. Any thread. */
final class LiveCluster<T> implements IdentifiedCluster<T> {
  /** Most kinds stop at 253. Longer names would only make for long URLs. */
  private static final int MAX_NAME_LENGTH = 4096;

  private static final long FIRST_CONTACT_TIMEOUT = TimeUnit.SECONDS.toNanos(10);

  /** No watch reports a new kind, so its absence is cached only briefly. */
  private static final long MISSING_KIND_AGE = TimeUnit.SECONDS.toNanos(5);

  private record ObjectKey(GroupVersionKind kind, String namespace, String name) {}

  private record PluralKey(String apiVersion, String plural) {}

  private record DocumentKey(String path) {}

  private record SelectionKey(GroupVersionKind kind, String namespace, String labelSelector) {}

  private final ClusterAccess<T> access;
  private final ClusterLoop loop;
  private final long maxStaleness;
  private final ConnectPermit cachePermit;
  private final ConnectPermit callPermit;
  private final LookupScheduler lookups;
  private final DirectReader<T> reader;
  private final LiveApi<T> api;
  private final ClusterUid uid = new ClusterUid();
  private final Consumer<Cluster<?>> onClosed;
  private final Informers<T> informers;
  private volatile Set<WatchScope> watched = Set.of();
  private boolean closed;

  LiveCluster(
      String name,
      ClusterLoop loop,
      ConnectLimiter limiter,
      ApiServer server,
      Duration maxStaleness,
      Decoder<T> decoder,
      Consumer<Cluster<?>> onClosed) {
    this.loop = loop;
    this.maxStaleness = TimeUnit.NANOSECONDS.convert(maxStaleness);
    this.onClosed = onClosed;
    informers = new Informers<>(loop, scope -> start(name, scope));
    RestoreDetector detector =
        new RestoreDetector(() -> informers.all().forEach(Informer::invalidate));
    access =
        new ClusterAccess<>(
            loop, server, new ApiDiscovery(loop, server, informers::kindFound), detector, decoder);
    cachePermit = new ConnectPermit(loop, limiter);
    callPermit = new ConnectPermit(loop, limiter);
    lookups = new LookupScheduler(loop);
    reader = new DirectReader<>(access);
    api = new LiveApi<>(access, callPermit);
  }

  /** On the loop, when an agent has connected: the caches need not wait for their back-off. */
  void reconnected() {
    informers.all().forEach(informer -> informer.retryAfter(ApiFailure.Reason.CONNECTION));
  }

  @Override
  public Optional<String> uid() {
    return uid.latest();
  }

  @Override
  public boolean identifiedSince(long time) {
    return uid.wasReadSince(time);
  }

  @Override
  public Future<Lookup<String>> fetchUid(long arrival) {
    return lookups.run(
        uid,
        arrival,
        deadline -> uid.read(call -> access.server().call(call, deadline)).map(Lookup.Found::new));
  }

  @Override
  public Future<String> readUid() {
    return api.readUid(uid);
  }

  @Override
  public synchronized void watch(Set<WatchScope> scopes) {
    if (!closed) {
      Set<WatchScope> all = new LinkedHashSet<>();
      all.add(WatchScope.all(GroupVersionKind.NAMESPACE));
      scopes.stream()
          .filter(scope -> !scope.kind().equals(GroupVersionKind.NAMESPACE))
          .filter(scope -> isNamespaceOrNone(scope.namespace()))
          .forEach(all::add);
      watched = all;
      informers.keepOnly(maxStaleness > 0 ? all : Set.of());
    }
  }

  /** Without caches, it waits for a first answer instead, so that credentials and TLS are ready. */
  @Override
  public Future<Void> settled() {
    List<Future<Void>> firstAttempts = informers.all().map(Informer::settled).toList();
    if (!firstAttempts.isEmpty()) {
      return Future.all(firstAttempts).mapEmpty();
    }
    Promise<Void> contacted = Promise.promise();
    callPermit.run(
        () ->
            access
                .server()
                .call(ApiRequest.path("/version"), loop.now() + FIRST_CONTACT_TIMEOUT)
                .onComplete(outcome -> contacted.complete()));
    return contacted.future();
  }

  @Override
  public boolean isListing(WatchScope scope) {
    return informers.isListing(scope);
  }

  @Override
  public @Nullable ResourceEndpoint cachedResource(GroupVersionKind kind) {
    return access.discovery().cached(kind, maxStaleness);
  }

  @Override
  public Future<Lookup<ResourceEndpoint>> fetchResource(GroupVersionKind kind, long arrival) {
    return lookups.run(kind, arrival, deadline -> reader.resource(kind, deadline));
  }

  @Override
  public @Nullable ResourceEndpoint cachedKind(String apiVersion, String plural) {
    return access.discovery().cached(apiVersion, plural, maxStaleness);
  }

  @Override
  public Future<Lookup<ResourceEndpoint>> fetchKind(
      String apiVersion, String plural, long arrival) {
    return lookups.run(
        new PluralKey(apiVersion, plural),
        arrival,
        deadline -> reader.kind(apiVersion, plural, deadline));
  }

  @Override
  public Future<Lookup<T>> fetchDocument(String path, Function<byte[], T> parse, long arrival) {
    return lookups.run(
        new DocumentKey(path), arrival, deadline -> reader.document(path, parse, deadline));
  }

  @Override
  public @Nullable T cachedObject(GroupVersionKind kind, String namespace, String name) {
    return informers.object(kind, namespace, name);
  }

  @Override
  public Future<Lookup<T>> fetchObject(
      GroupVersionKind kind, String namespace, String name, long arrival) {
    boolean possible =
        kind.equals(GroupVersionKind.NAMESPACE)
            ? ApiRequest.isNamespace(name)
            : ApiRequest.isName(name);
    if (!possible || !isNamespaceOrNone(namespace)) {
      return DirectReader.absent();
    }
    if (name.length() > MAX_NAME_LENGTH) {
      return Future.succeededFuture(
          new Lookup.Unavailable<>("the name is longer than " + MAX_NAME_LENGTH + " characters"));
    }
    return lookups.run(
        new ObjectKey(kind, namespace, name),
        arrival,
        deadline -> reader.object(kind, namespace, name, deadline));
  }

  @Override
  public @Nullable List<T> cachedObjects(Selection<T> selection) {
    ObjectStore<T> store = informers.covering(scopeOf(selection, selection.fields()));
    List<T> selected = store == null ? List.of() : store.select(selection);
    return selected.isEmpty() ? null : selected;
  }

  @Override
  public boolean isKnownEmpty(Selection<T> selection) {
    ObjectStore<T> store = informers.covering(scopeOf(selection, selection.fields()));
    return store != null
        ? store.select(selection).isEmpty()
        : access.discovery().wasMissing(selection.kind(), Math.min(maxStaleness, MISSING_KIND_AGE));
  }

  @Override
  public Future<Lookup<List<T>>> fetchObjects(Selection<T> selection, long arrival) {
    if (!isNamespaceOrNone(selection.namespace())) {
      return DirectReader.absent();
    }
    if (access.detector().hasStaleLists(selection.kind())) {
      return Future.succeededFuture(new Lookup.Unavailable<>(RestoreDetector.STALE_LISTS));
    }
    if (informers.isTooLargeToList(scopeOf(selection, Projection.WHOLE))) {
      return Future.succeededFuture(
          new Lookup.Unavailable<>(
              "its cache does not fit into the memory budget, and it is too large for a lookup"));
    }
    return lookups.run(
        new SelectionKey(selection.kind(), selection.namespace(), selection.labelSelector()),
        arrival,
        deadline -> reader.objects(selection, deadline));
  }

  @Override
  public Future<Lookup<T>> reviewAccess(String namespace, byte[] review) {
    if (!isNamespaceOrNone(namespace)) {
      return Future.succeededFuture(new Lookup.Unavailable<>("no namespace can have that name"));
    }
    return lookups.run(
        new Object(), loop.now(), deadline -> reader.reviewAccess(namespace, review, deadline));
  }

  @Override
  public ClusterApi<T> api() {
    return api;
  }

  @Override
  public List<CacheStatus> caches(Predicate<WatchScope> chosen) {
    return watched.stream()
        .filter(chosen)
        .map(WatchScope::kind)
        .distinct()
        .sorted(Comparator.comparing(GroupVersionKind::toString))
        .map(kind -> status(kind, chosen))
        .toList();
  }

  @Override
  public synchronized void close() {
    closed = true;
    watched = Set.of();
    informers.keepOnly(Set.of());
    loop.run(
        () -> {
          access.server().close();
          cachePermit.abandon();
          callPermit.abandon();
        });
    onClosed.accept(this);
  }

  private Informer<T> start(String clusterName, WatchScope scope) {
    Informer<T> informer =
        new Informer<>(access, scope, maxStaleness, uid, new CacheStatusLog(clusterName, scope));
    cachePermit.run(
        () -> {
          informer.list();
          return informer.settled();
        });
    return informer;
  }

  private CacheStatus status(GroupVersionKind kind, Predicate<WatchScope> chosen) {
    CacheStatus unstarted =
        maxStaleness > 0
            ? new CacheStatus(kind, CacheStatus.State.SYNCING, 0, "the first list has not ended")
            : new CacheStatus(kind, CacheStatus.State.DISABLED, 0, "maxStaleness is 0s");
    return informers.status(kind, chosen).orElse(unstarted);
  }

  private static WatchScope scopeOf(Selection<?> selection, Projection fields) {
    return new WatchScope(
        selection.kind(), selection.namespace(), "", selection.labelSelector(), fields, false);
  }

  private static boolean isNamespaceOrNone(String namespace) {
    return namespace.isEmpty() || ApiRequest.isNamespace(namespace);
  }
}
