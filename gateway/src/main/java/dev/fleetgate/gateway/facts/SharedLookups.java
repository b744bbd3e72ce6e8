package dev.fleetgate.gateway.facts;

import com.google.common.base.Ticker;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one lookup at a time for each key, and keeps its answer. A lookup goes on when nobody waits
 * for it any longer. Times are those of {@link System#nanoTime}. Safe on any thread.
 */
public final class SharedLookups {
  /**
   * What a lookup gave.
   *
   * @param life how long it is kept
   * @param lasting false for what costs little to lose, which then displaces nothing lasting
   */
  public record Loaded(Lookup<Value> answer, Duration life, boolean lasting, long bytes) {}

  /**
   * One caller's question.
   *
   * @param notBefore a lookup that started earlier does not answer it
   * @param pace how long a lookup keeps its place in the lane at least
   * @param load must end, and must not fail
   */
  public record Question(
      Object key,
      long notBefore,
      OutboundQueue.Lane lane,
      Duration pace,
      Supplier<Future<Loaded>> load) {}

  private record Result(Lookup<Value> answer, long started) {
    boolean startedBefore(long time) {
      return started - time < 0;
    }
  }

  /** Only its own lane waits for a queued lookup, so that a long queue delays no other owner. */
  private record Queued(OutboundQueue.Lane lane, Object key) {}

  private final Vertx vertx;
  private final FairCache<Object, Result> cache;
  private final OutboundQueue queue = new OutboundQueue();
  private final Map<Queued, Future<Result>> queued = new ConcurrentHashMap<>();
  private final Map<Object, Future<Result>> running = new ConcurrentHashMap<>();

  public SharedLookups(Vertx vertx, long cacheBytes) {
    this.vertx = vertx;
    this.cache = new FairCache<>(cacheBytes, Ticker.systemTicker());
  }

  public @Nullable Lookup<Value> cached(Object key, long notBefore) {
    Result kept = kept(key, notBefore);
    return kept == null ? null : kept.answer;
  }

  public long cachedBytes() {
    return cache.weight();
  }

  public Future<Lookup<Value>> fetch(Question question) {
    Lookup<Value> kept = cached(question.key, question.notBefore);
    if (kept != null) {
      return Future.succeededFuture(kept);
    }
    Future<Result> shared = running.get(question.key);
    // Those who came too late for one lookup share the next.
    return (shared != null ? shared : enqueue(question))
        .compose(
            result ->
                result.startedBefore(question.notBefore)
                    ? fetch(question)
                    : Future.succeededFuture(result.answer));
  }

  private @Nullable Result kept(Object key, long notBefore) {
    Result kept = cache.get(key);
    return kept == null || kept.startedBefore(notBefore) ? null : kept;
  }

  private Future<Result> enqueue(Question question) {
    Queued place = new Queued(question.lane, question.key);
    Promise<Result> result = Promise.promise();
    Future<Result> earlier = queued.putIfAbsent(place, result.future());
    if (earlier != null) {
      return earlier;
    }
    Supplier<Future<?>> turn =
        () -> {
          queued.remove(place);
          return inTurn(question, result);
        };
    if (queue.submit(question.lane, turn) == null) {
      queued.remove(place);
      String cause = "too many lookups are waiting for " + question.lane.destination();
      result.complete(new Result(new Lookup.Unavailable<>(cause), System.nanoTime()));
    }
    return result.future();
  }

  /** Ends when the lane's place is free again. */
  private Future<?> inTurn(Question question, Promise<Result> result) {
    Future<Result> other = running.putIfAbsent(question.key, result.future());
    if (other != null) {
      other.onComplete(result);
      return Future.succeededFuture();
    }
    Result kept = kept(question.key, question.notBefore);
    Future<Result> outcome = kept != null ? Future.succeededFuture(kept) : load(question);
    outcome.onComplete(
        done -> {
          running.remove(question.key);
          result.handle(done);
        });
    return kept != null || question.pace.isZero()
        ? outcome
        : Future.join(outcome, vertx.timer(question.pace));
  }

  private Future<Result> load(Question question) {
    long started = System.nanoTime();
    return Future.succeededFuture(question.load)
        .compose(Supplier::get)
        .map(
            loaded -> {
              Result result = new Result(loaded.answer, started);
              if (!(loaded.answer instanceof Lookup.Unavailable)) {
                Object owner = List.of(question.lane.owner(), loaded.lasting);
                cache.put(question.key, result, owner, loaded.bytes, loaded.life);
              }
              return result;
            });
  }
}
