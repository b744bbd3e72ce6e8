package dev.fleetgate.registry;

import io.vertx.core.Future;
import java.util.Optional;
import java.util.function.Predicate;

/** Fails every call that a subclass does not answer, for one cause. */
public class RefusingApi<T> implements Api<T> {
  private final String cause;

  public RefusingApi(String cause) {
    this.cause = cause;
  }

  @Override
  public Future<Catalog> discover(Predicate<String> groups) {
    return refuse();
  }

  @Override
  public Future<Page<T>> list(
      Resource resource, String namespace, String labelSelector, int limit, String token) {
    return refuse();
  }

  @Override
  public Future<Optional<T>> get(Resource resource, String namespace, String name) {
    return refuse();
  }

  @Override
  public Future<T> create(Resource resource, String namespace, byte[] json, boolean dryRun) {
    return refuse();
  }

  @Override
  public Future<T> replace(Resource resource, String namespace, String name, byte[] json) {
    return refuse();
  }

  @Override
  public Future<T> apply(
      Resource resource, String namespace, String name, byte[] json, String manager) {
    return refuse();
  }

  @Override
  public Future<Boolean> delete(Resource resource, String namespace, String name) {
    return refuse();
  }

  private <V> Future<V> refuse() {
    return Future.failedFuture(new ApiException(ApiException.Reason.NO_ANSWER, cause));
  }
}
