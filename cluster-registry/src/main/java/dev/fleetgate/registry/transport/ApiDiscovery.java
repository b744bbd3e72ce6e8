package dev.fleetgate.registry.transport;

import dev.fleetgate.registry.BuiltInKinds;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.support.ApiFailure;
import dev.fleetgate.registry.support.ApiJson;
import dev.fleetgate.registry.support.ClusterLoop;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Finds where a cluster serves a kind. What is found is remembered. */
public final class ApiDiscovery {
  private static final int SETTLING_ROUNDS = 3;
  private static final long SETTLING_PAUSE = TimeUnit.MILLISECONDS.toNanos(100);

  private static final int MAX_MISSING = 1024;

  private static final String NAME = "[a-z0-9][-.a-z0-9]{0,252}";
  private static final Pattern DOCUMENT =
      Pattern.compile("/version|/apis?|/api/(%1$s)|/apis/(%1$s(?:/%1$s)?)".formatted(NAME));

  private record Known(ResourceEndpoint resource, long asOf) {}

  private final ClusterLoop loop;
  private final ApiServer server;
  private final Consumer<GroupVersionKind> onFound;
  private final Map<GroupVersionKind, Known> known = new ConcurrentHashMap<>();

  /** When each kind that the cluster lacks was last asked for. */
  private final Map<GroupVersionKind, Long> missing = new ConcurrentHashMap<>();

  public ApiDiscovery(ClusterLoop loop, ApiServer server, Consumer<GroupVersionKind> onFound) {
    this.loop = loop;
    this.server = server;
    this.onFound = onFound;
  }

  /** Every cluster serves the core group's kinds, so those need no discovery. */
  static boolean isCore(GroupVersionKind kind) {
    return kind.apiVersion().equals("v1") && BuiltInKinds.find(kind).isPresent();
  }

  /** From any thread: what was found less than this many nanoseconds ago. */
  public @Nullable ResourceEndpoint cached(GroupVersionKind kind, long maxAge) {
    if (isCore(kind)) {
      return BuiltInKinds.find(kind).orElseThrow();
    }
    Known entry = known.get(kind);
    return entry != null && loop.now() - entry.asOf() < maxAge ? entry.resource() : null;
  }

  /** From any thread: whether the kind was missing less than this many nanoseconds ago. */
  public boolean wasMissing(GroupVersionKind kind, long maxAge) {
    Long asOf = missing.get(kind);
    return asOf != null && loop.now() - asOf < maxAge && !known.containsKey(kind);
  }

  public Future<Optional<ResourceEndpoint>> discover(GroupVersionKind kind, long deadline) {
    if (isCore(kind) || !ApiRequest.isApiVersion(kind.apiVersion())) {
      return Future.succeededFuture(BuiltInKinds.find(kind));
    }
    long started = loop.now();
    return find(kind.apiVersion(), each -> each.kind().equals(kind), deadline)
        .map(
            found -> {
              if (found.isPresent()) {
                remember(found.get(), started);
              } else {
                known.remove(kind);
                if (missing.size() == MAX_MISSING) {
                  missing.clear();
                }
                missing.put(kind, started);
              }
              return found;
            });
  }

  /** From any thread: as {@link #cached(GroupVersionKind, long)}, by the plural in a URL. */
  public @Nullable ResourceEndpoint cached(String apiVersion, String plural, long maxAge) {
    for (Known entry : known.values()) {
      if (entry.resource().isAt(apiVersion, plural) && loop.now() - entry.asOf() < maxAge) {
        return entry.resource();
      }
    }
    return null;
  }

  public Future<Optional<ResourceEndpoint>> discover(
      String apiVersion, String plural, long deadline) {
    if (!ApiRequest.isApiVersion(apiVersion)) {
      return Future.succeededFuture(Optional.empty());
    }
    long started = loop.now();
    return find(apiVersion, each -> each.plural().equals(plural), deadline)
        .map(
            found -> {
              ResourceEndpoint earlier = cached(apiVersion, plural, Long.MAX_VALUE);
              if (earlier != null && !found.equals(Optional.of(earlier))) {
                known.remove(earlier.kind());
              }
              found.ifPresent(resource -> remember(resource, started));
              return found;
            });
  }

  private void remember(ResourceEndpoint resource, long asOf) {
    known.put(resource.kind(), new Known(resource, asOf));
    onFound.accept(resource.kind());
  }

  /** {@code /version}, or a page of discovery. Empty for any other path. */
  public <V> Future<Optional<V>> document(String path, Function<byte[], V> parse, long deadline) {
    Matcher page = DOCUMENT.matcher(path);
    if (!page.matches()) {
      return Future.succeededFuture(Optional.empty());
    }
    String name = page.group(1) != null ? page.group(1) : page.group(2);
    Function<byte[], Optional<V>> read =
        json -> {
          if (!ApiJson.treeOrMissing(json).has(path.equals("/version") ? "gitVersion" : "kind")) {
            throw ApiFailure.malformed();
          }
          return Optional.of(parse.apply(json));
        };
    return name != null
        ? readPage(path, name, read, deadline, SETTLING_ROUNDS)
        : server
            .call(ApiRequest.path(path), deadline)
            .compose(
                response ->
                    loop.decode(response.body().length, () -> read.apply(response.content())));
  }

  private Future<Optional<ResourceEndpoint>> find(
      String apiVersion, Predicate<ResourceEndpoint> wanted, long deadline) {
    return readPage(
        ApiRequest.resources(apiVersion).target(),
        apiVersion,
        json -> resources(apiVersion, json).filter(wanted).findFirst(),
        deadline,
        SETTLING_ROUNDS);
  }

  /**
   * The API server's 404 for a group is a plain page, like a proxy's. Its group list decides.
   *
   * @param name the group or the API version that the page is about
   */
  private <V> Future<Optional<V>> readPage(
      String path, String name, Function<byte[], Optional<V>> read, long deadline, int rounds) {
    return server
        .call(ApiRequest.path(path), deadline)
        .compose(
            response -> {
              if (response.code() != 404) {
                return loop.decode(response.body().length, () -> read.apply(response.content()));
              }
              return isListed(name, path.startsWith("/apis/"), deadline)
                  .compose(
                      listed ->
                          listed
                              ? settle(name, deadline, rounds)
                                  .compose(
                                      unused -> readPage(path, name, read, deadline, rounds - 1))
                              : Future.succeededFuture(Optional.empty()));
            });
  }

  /** The page and the list disagree for a moment when a CRD comes or goes. */
  private Future<?> settle(String name, long deadline, int rounds) {
    if (rounds == 1) {
      throw new ApiFailure(name + " is listed, but its discovery answers HTTP 404");
    }
    return loop.at(Math.min(deadline - loop.now(), SETTLING_PAUSE) + loop.now(), () -> {});
  }

  private Future<Boolean> isListed(String name, boolean grouped, long deadline) {
    return server
        .call(ApiRequest.path(grouped ? "/apis" : "/api"), deadline)
        .compose(
            response ->
                loop.decode(
                    response.body().length, () -> lists(name, grouped, response.content())));
  }

  private static Stream<ResourceEndpoint> resources(String apiVersion, byte[] json) {
    JsonNode document = ApiJson.treeOrMissing(json);
    if (!ApiJson.text(document, "/kind").equals("APIResourceList")
        || !ApiJson.text(document, "/groupVersion").equals(apiVersion)) {
      throw ApiFailure.malformed();
    }
    // A subresource, such as deployments/status, has its parent's kind.
    return document
        .path("resources")
        .valueStream()
        .filter(entry -> ApiRequest.isName(ApiJson.text(entry, "/name")))
        .map(
            entry ->
                new ResourceEndpoint(
                    new GroupVersionKind(apiVersion, ApiJson.text(entry, "/kind")),
                    ApiJson.text(entry, "/name"),
                    entry.path("namespaced").asBoolean(false)));
  }

  private static boolean lists(String name, boolean grouped, byte[] json) {
    JsonNode document = ApiJson.treeOrMissing(json);
    if (!ApiJson.text(document, "/kind").equals(grouped ? "APIGroupList" : "APIVersions")) {
      throw ApiFailure.malformed();
    }
    List<JsonNode> names =
        grouped
            ? document.findValues(name.contains("/") ? "groupVersion" : "name")
            : document.path("versions").valueStream().toList();
    return names.stream().anyMatch(listed -> ApiJson.text(listed, "").equals(name));
  }
}
