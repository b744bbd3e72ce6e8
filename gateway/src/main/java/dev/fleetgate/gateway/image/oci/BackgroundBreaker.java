package dev.fleetgate.gateway.image.oci;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Keeps one registry from stalling audits, which ask for one fact at a time and wait for as long as
 * a server asks. Safe on any thread.
 */
final class BackgroundBreaker {
  private static final Duration SLOW = Duration.ofSeconds(3);
  private static final Duration PAUSE = Duration.ofMinutes(1);
  private static final Duration MAX_RETRY_AFTER = Duration.ofSeconds(10);

  private final Cache<Object, Lookup<Value>> slowFailures =
      CacheBuilder.newBuilder().maximumSize(1024).expireAfterWrite(PAUSE).build();

  /** For a while after a slow failure, that failure answers for the same registry. */
  Future<Lookup<Value>> run(Object registry, Supplier<Future<Lookup<Value>>> lookup) {
    Lookup<Value> earlier = slowFailures.getIfPresent(registry);
    if (earlier != null) {
      return Future.succeededFuture(earlier);
    }
    Deadline slow = Deadline.in(SLOW);
    return lookup
        .get()
        .map(
            answer -> {
              if (!(answer instanceof Lookup.Unavailable<Value> failure) || failure.forbidden()) {
                return answer;
              }
              Lookup<Value> withoutWait = new Lookup.Unavailable<>(failure.cause());
              if (slow.passed()) {
                slowFailures.put(registry, withoutWait);
              }
              return failure.retryAfter().compareTo(MAX_RETRY_AFTER) > 0 ? withoutWait : answer;
            });
  }
}
