package dev.fleetgate.registry.lookup;

import dev.fleetgate.registry.BuiltInKinds;
import dev.fleetgate.registry.Decoder;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.Lookup;
import dev.fleetgate.registry.Projection;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.Selection;
import dev.fleetgate.registry.informer.ClusterAccess;
import dev.fleetgate.registry.informer.Listing;
import dev.fleetgate.registry.support.ApiFailure;
import dev.fleetgate.registry.support.ApiFailure.Reason;
import dev.fleetgate.registry.support.ApiJson;
import dev.fleetgate.registry.support.ClusterLoop;
import dev.fleetgate.registry.support.DecodingCost;
import dev.fleetgate.registry.support.Reservation;
import dev.fleetgate.registry.transport.ApiRequest;
import dev.fleetgate.registry.transport.ApiResponse;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import tools.jackson.core.JsonParser;

/** Reads from the API server, past the caches. The future fails unless found or proven absent. */
public final class DirectReader<T> {
  private static final ResourceEndpoint ACCESS_REVIEWS =
      BuiltInKinds.find(new GroupVersionKind("authorization.k8s.io/v1", "SubjectAccessReview"))
          .orElseThrow();
  private static final ResourceEndpoint LOCAL_ACCESS_REVIEWS =
      BuiltInKinds.find(new GroupVersionKind("authorization.k8s.io/v1", "LocalSubjectAccessReview"))
          .orElseThrow();

  /** One page if at all possible: each further one costs a round trip. */
  private static final String PAGE_SIZE = "50000";

  private static final long LARGE_ANSWER = 1 << 20;
  private static final long EVALUATION_TIME = TimeUnit.MILLISECONDS.toNanos(250);

  private final OversizedLists oversized;
  private final ClusterAccess<T> access;
  private final ClusterLoop loop;

  public DirectReader(ClusterAccess<T> access) {
    this.access = access;
    loop = access.loop();
    oversized = new OversizedLists(loop);
  }

  public Future<Lookup<ResourceEndpoint>> resource(GroupVersionKind kind, long deadline) {
    return access.discovery().discover(kind, deadline).map(DirectReader::lookup);
  }

  public Future<Lookup<ResourceEndpoint>> kind(String apiVersion, String plural, long deadline) {
    return access.discovery().discover(apiVersion, plural, deadline).map(DirectReader::lookup);
  }

  public Future<Lookup<T>> document(String path, Function<byte[], T> parse, long deadline) {
    return access.discovery().document(path, parse, deadline).map(DirectReader::lookup);
  }

  private static <V> Lookup<V> lookup(Optional<V> found) {
    return found.isPresent() ? new Lookup.Found<>(found.get()) : new Lookup.Absent<>();
  }

  public Future<Lookup<T>> object(
      GroupVersionKind kind, String namespace, String name, long deadline) {
    return withResource(
        kind,
        deadline,
        resource ->
            resource.namespaced() == namespace.isEmpty()
                ? absent()
                : get(resource, namespace, name, deadline));
  }

  public Future<Lookup<List<T>>> objects(Selection<T> selection, long deadline) {
    return withResource(
        selection.kind(),
        deadline,
        resource ->
            resource.namespaced() || selection.namespace().isEmpty()
                ? list(resource, selection, deadline)
                : absent());
  }

  public Future<Lookup<T>> reviewAccess(String namespace, byte[] review, long deadline) {
    ResourceEndpoint reviews = namespace.isEmpty() ? ACCESS_REVIEWS : LOCAL_ACCESS_REVIEWS;
    return access
        .server()
        .call(ApiRequest.create(reviews, namespace, review), deadline)
        .compose(reply -> loop.decode(reply.body().length, () -> reviewed(reply, reviews.kind())));
  }

  private Lookup<T> reviewed(ApiResponse response, GroupVersionKind kind) {
    if (!ApiJson.treeOrMissing(response.content()).at("/status/allowed").isBoolean()) {
      throw ApiFailure.malformed();
    }
    return new Lookup.Found<>(decode(response, kind));
  }

  private Future<Lookup<T>> get(
      ResourceEndpoint resource, String namespace, String name, long deadline) {
    return access
        .server()
        .call(ApiRequest.get(resource, namespace, name), deadline)
        .compose(
            response ->
                response.isNotFound(name)
                    ? absent()
                    : decodeFound(response, resource.kind(), namespace, name));
  }

  private Future<Lookup<T>> decodeFound(
      ApiResponse response, GroupVersionKind kind, String namespace, String name) {
    Reservation memory = loop.memory().reserveForAnswer();
    return loop.<Lookup<T>>decode(
            response.body().length,
            () -> {
              DecodingCost.reserve(memory, response.body());
              T object = decode(response, kind);
              Decoder.Identity identity = access.decoder().identify(object);
              if (!identity.name().equals(name) || !identity.namespace().equals(namespace)) {
                throw ApiFailure.malformed();
              }
              return new Lookup.Found<>(object);
            })
        .andThen(outcome -> release(memory, outcome.succeeded() ? response.body().length : 0));
  }

  /** Requests hold an answer while they are evaluated, so a large one counts a little longer. */
  private void release(Reservation memory, long delivered) {
    if (delivered < LARGE_ANSWER) {
      memory.close();
    } else {
      loop.at(loop.now() + EVALUATION_TIME, memory::close);
    }
  }

  private T decode(ApiResponse response, GroupVersionKind kind) {
    try (JsonParser parser = ApiJson.open(response.content())) {
      return access.decoder().decode(parser, kind);
    }
  }

  private Future<Lookup<List<T>>> list(
      ResourceEndpoint resource, Selection<T> selection, long deadline) {
    ApiRequest call =
        ApiRequest.list(resource, selection.namespace())
            .with("labelSelector", selection.labelSelector())
            .with("limit", PAGE_SIZE);
    oversized.check(call);
    Reservation memory = loop.memory().reserveForAnswer();
    Listing<T> listing =
        new Listing<>(loop, resource.kind(), Projection.WHOLE, access.decoder(), memory);
    return listing
        .fill(call, (page, stream) -> access.server().start(page, deadline, stream).answer())
        .andThen(
            outcome -> {
              release(memory, outcome.succeeded() ? listing.bytes() : 0);
              if (outcome.failed()) {
                oversized.failed(call, ApiFailure.of(outcome.cause()), listing.jsonBytes());
              }
            })
        .map(filled -> filled.store().select("", object -> true))
        .map(objects -> objects.isEmpty() ? new Lookup.Absent<>() : new Lookup.Found<>(objects));
  }

  /** Uses a cached discovery result of any age: a 404 shows when it is out of date. */
  private <V> Future<Lookup<V>> withResource(
      GroupVersionKind kind, long deadline, Function<ResourceEndpoint, Future<Lookup<V>>> read) {
    ResourceEndpoint remembered = access.discovery().cached(kind, Long.MAX_VALUE);
    if (remembered == null) {
      return access
          .discovery()
          .discover(kind, deadline)
          .compose(found -> found.map(read).orElseGet(DirectReader::absent));
    }
    return read.apply(remembered)
        .recover(
            thrown ->
                ApiFailure.of(thrown).reason() != Reason.NOT_FOUND
                    ? Future.failedFuture(thrown)
                    : access
                        .discovery()
                        .discover(kind, deadline)
                        .compose(found -> afterNotFound(remembered, found, read, thrown)));
  }

  private static <V> Future<Lookup<V>> afterNotFound(
      ResourceEndpoint before,
      Optional<ResourceEndpoint> now,
      Function<ResourceEndpoint, Future<Lookup<V>>> read,
      Throwable notFound) {
    if (now.isEmpty()) {
      return absent();
    }
    if (now.get().namespaced() != before.namespaced()) {
      // The caller chose its namespace for the old scope.
      return Future.failedFuture(new ApiFailure("the kind's scope has just changed"));
    }
    return now.get().equals(before) ? Future.failedFuture(notFound) : read.apply(now.get());
  }

  public static <V> Future<Lookup<V>> absent() {
    return Future.succeededFuture(new Lookup.Absent<>());
  }
}
