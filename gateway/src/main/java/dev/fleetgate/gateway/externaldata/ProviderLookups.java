package dev.fleetgate.gateway.externaldata;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableSet;
import dev.fleetgate.gateway.facts.OutboundQueue;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.facts.SharedLookups;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.externaldata.ExternalProvider;
import dev.fleetgate.policies.spi.externaldata.ProviderAnswer;
import dev.fleetgate.policies.spi.externaldata.ProviderQuery;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers queries from the cache, and sends the other keys to their provider in one call. Requests
 * that lack the same keys share a call. Safe on any thread.
 */
final class ProviderLookups {
  private static final Logger LOG = LoggerFactory.getLogger(ProviderLookups.class);

  private static final int MAX_KEYS = 5000;
  private static final int MAX_CHARACTERS = 1 << 20;
  private static final long SLOW_ANSWERS_BYTES = 4 << 20;

  /** A call that took this long has probably outlasted its request. */
  private static final Duration SLOW = Duration.ofSeconds(1);

  /** An audit has one call at a time, so that a provider keeps room for admission. */
  private static final int WIDTH_IN_BACKGROUND = 1;

  /** A value of a metric's label. */
  private enum Result {
    ANSWERED,
    THROTTLED,
    FAILED
  }

  private record Call(ProviderCaller caller, Set<String> keys, boolean cacheable) {}

  private final ProviderContext context;
  private final ProviderClient client;
  private final SharedLookups calls;
  private final ProviderItemCache cache =
      new ProviderItemCache(
          Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 64), Ticker.systemTicker());
  private final ObjIntConsumer<Result> counted;
  private final Cache<ProviderCaller, Boolean> logged =
      CacheBuilder.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofMinutes(1)).build();

  ProviderLookups(ProviderContext context) {
    this.context = context;
    this.client = new ProviderClient(context);
    this.calls = new SharedLookups(context.vertx(), SLOW_ANSWERS_BYTES);
    this.counted =
        context
            .metrics()
            .counters("provider.calls", "Calls to external data providers", "result", Result.class);
    context
        .metrics()
        .gauge("provider_cache_bytes", "Memory of the cached external data", cache::bytes);
  }

  /** Null unless every key is in the cache. */
  @Nullable Value cached(ProviderCaller caller, ProviderQuery query) {
    ProviderItemCache.Known known = known(caller, query);
    return known.missing().isEmpty() ? known.answer().value() : null;
  }

  private ProviderItemCache.Known known(ProviderCaller caller, ProviderQuery query) {
    return isCacheable(query)
        ? cache.get(caller, query.keys())
        : new ProviderItemCache.Known(new ProviderAnswer(true, List.of()), query.keys());
  }

  private boolean isCacheable(ProviderQuery query) {
    return query.use() == ProviderQuery.Use.VALIDATION && !cacheTtl().isZero();
  }

  private Duration cacheTtl() {
    return context.settings().providers().externalData().cacheTtl();
  }

  Future<Lookup<Value>> fetch(ProviderCaller caller, ProviderQuery query, boolean background) {
    if (query.keys().size() > MAX_KEYS
        || query.keys().stream().mapToLong(String::length).sum() > MAX_CHARACTERS) {
      String cause =
          "a call may have %d keys, of %d characters in all".formatted(MAX_KEYS, MAX_CHARACTERS);
      return Future.succeededFuture(new RemoteFailure(Reason.TOO_LARGE, cause).toLookup());
    }
    ProviderItemCache.Known known = known(caller, query);
    if (known.missing().isEmpty()) {
      return Future.succeededFuture(new Lookup.Found<>(known.answer().value()));
    }
    Call call = new Call(caller, ImmutableSet.copyOf(known.missing()), isCacheable(query));
    OutboundQueue.Lane lane =
        new OutboundQueue.Lane(
            caller.owner(),
            caller.address().toString(),
            background ? WIDTH_IN_BACKGROUND : OutboundQueue.RUNNING_IN_A_LANE);
    long anyStart = System.nanoTime() - ExternalProvider.MAX_TIMEOUT.multipliedBy(2).toNanos();
    return calls
        .fetch(new SharedLookups.Question(call, anyStart, lane, Duration.ZERO, () -> load(call)))
        .map(
            answer ->
                answer instanceof Lookup.Found<Value> found && !known.answer().items().isEmpty()
                    ? new Lookup.Found<>(known.and(ProviderAnswer.of(found.value())).value())
                    : answer);
  }

  private Future<SharedLookups.Loaded> load(Call call) {
    long started = System.nanoTime();
    List<String> keys = List.copyOf(call.keys);
    return client
        .call(
            call.caller,
            keys,
            (answer, bytes) -> {
              if (call.cacheable) {
                cache.put(call.caller, keys, answer, cacheTtl());
              }
              // Kept for the retry of a request that could not wait for it.
              Duration took = Duration.ofNanos(System.nanoTime() - started);
              Duration life = took.compareTo(SLOW) >= 0 ? took : Duration.ZERO;
              long weight = bytes + keys.stream().mapToLong(key -> 100 + 2L * key.length()).sum();
              return new SharedLookups.Loaded(
                  new Lookup.Found<>(answer.value()), life, false, weight);
            })
        .andThen((loaded, error) -> count(call.caller, error))
        .otherwise(error -> new SharedLookups.Loaded(unavailable(error), Duration.ZERO, false, 0));
  }

  /** The log gets no cause, since a provider's error may quote a key. */
  private void count(ProviderCaller caller, @Nullable Throwable error) {
    boolean throttled =
        error instanceof RemoteFailure failure && failure.reason() == Reason.THROTTLED;
    counted.accept(
        error == null ? Result.ANSWERED : throttled ? Result.THROTTLED : Result.FAILED, 1);
    if (error != null && logged.asMap().putIfAbsent(caller, true) == null) {
      LOG.warn(
          "a call to provider {} at {} for cluster {} failed",
          caller.provider().name(),
          caller.address(),
          caller.cluster());
    }
  }

  private static Lookup<Value> unavailable(Throwable error) {
    return error instanceof RemoteFailure failure
        ? failure.toLookup()
        : new Lookup.Unavailable<>("internal error: " + error.getClass().getName());
  }
}
