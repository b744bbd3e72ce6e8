package dev.fleetgate.registry.live;

import dev.fleetgate.registry.CacheStatus;
import dev.fleetgate.registry.CacheStatus.State;
import dev.fleetgate.registry.Kind;
import dev.fleetgate.registry.Resource;
import dev.fleetgate.registry.live.Failure.Reason;
import dev.fleetgate.registry.store.ObjectStore;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Timer;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one kind's cache by listing and watching, and knows how old it may be.
 *
 * <p>An open connection proves nothing, and neither does an event, which may be the first of a long
 * backlog. Two things show that the cache was complete at a known time: a list, and a watch that
 * the API server ended when it was asked to. So watches are short, and follow one another.
 */
final class Informer<T> {
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
  private static final long LIST_TIMEOUT = 120 * SECOND;
  private static final long DISCOVERY_TIMEOUT = 10 * SECOND;
  private static final long STEADY_WATCH = 12 * SECOND;
  private static final long LONG_PAUSE = 600 * SECOND;
  private static final String PAGE_SIZE = "500";

  /** Below the idle limits of common load balancers. */
  private static final long LONGEST_WATCH = 40 * SECOND;

  /** A store that held everything up to {@code asOf}. */
  private record View<T>(ObjectStore<T> store, long asOf) {}

  private final Access<T> access;
  private final Loop loop;
  private final Scope scope;
  private final Kind kind;
  private final long maxStaleness;
  private final TroubleLog log;
  private final Backoff backoff = new Backoff();
  private final Promise<Void> settled = Promise.promise();
  private volatile @Nullable View<T> view;
  private volatile CacheStatus whenNotFresh;
  private @Nullable Exchange exchange;
  private @Nullable Timer pause;
  private boolean awaitsKind;
  private boolean stopped;

  Informer(Access<T> access, Scope scope, long maxStaleness, TroubleLog log) {
    this.access = access;
    this.loop = access.loop();
    this.scope = scope;
    this.kind = scope.kind();
    this.maxStaleness = maxStaleness;
    this.log = log;
    whenNotFresh = new CacheStatus(kind, State.SYNCING, 0, "the first list has not ended");
  }

  /** From any thread. */
  @Nullable ObjectStore<T> freshStore() {
    View<T> current = view;
    return current != null && System.nanoTime() - current.asOf() < maxStaleness
        ? current.store()
        : null;
  }

  /** From any thread. */
  CacheStatus status() {
    ObjectStore<T> store = freshStore();
    return store == null ? whenNotFresh : new CacheStatus(kind, State.SYNCED, store.size(), "");
  }

  /** From any thread. */
  Future<Void> settled() {
    return settled.future();
  }

  void list() {
    if (stopped) {
      return;
    }
    long started = System.nanoTime();
    access
        .discovery()
        .ask(kind, started + DISCOVERY_TIMEOUT)
        .map(
            found ->
                found.orElseThrow(
                    () -> new Failure(Reason.NOT_SERVED, "the cluster does not serve this kind")))
        .compose(
            resource ->
                new Listing<>(kind, access.decoder(), loop.limits().cache())
                    .fill(
                        loop,
                        Call.list(resource, scope.namespace())
                            .with("labelSelector", scope.labelSelector())
                            .with("limit", PAGE_SIZE),
                        (page, room) -> send(page, started + LIST_TIMEOUT, room, null))
                    .map(listing -> new Position<>(resource, listing, started)))
        .onComplete(this::watch, thrown -> failed(Failure.of(thrown), null));
  }

  /** Discovery has found the kind. */
  void kindFound() {
    if (awaitsKind && pause != null && pause.cancel()) {
      backoff.reset();
      list();
    }
  }

  void stop() {
    stopped = true;
    view = null;
    if (pause != null) {
      pause.cancel();
    }
    if (exchange != null) {
      exchange.abort(Failure.closed());
    }
    settled.tryComplete();
  }

  /** Where a watch goes on from. The listing was complete at {@code asOf}. */
  private record Position<T>(Resource resource, Listing<T> listing, long asOf) {}

  private void watch(Position<T> from) {
    if (from.listing().resourceVersion().isEmpty()) {
      failed(
          new Failure(Reason.NOT_ALLOWED, "its list has no resourceVersion to watch from"), null);
      return;
    }
    long started = System.nanoTime();
    long length = watchLength(started - from.asOf());
    long grace = Math.max(2 * SECOND, Math.min(length, 10 * SECOND));
    Call call =
        Call.watch(from.resource(), scope, from.listing().resourceVersion(), length / SECOND);
    // A list is served only once its watch is allowed too.
    WatchStream stream =
        new WatchStream(loop, () -> publish(from), event -> from.listing().apply(call, event));
    send(call, started + length + grace, loop.limits().answerBytes(), stream)
        .map(Answer::content)
        .eventually(stream::idle)
        .andThen(
            outcome -> {
              // Something that cuts healthy watches short must not cause ever longer gaps.
              if (System.nanoTime() - started > STEADY_WATCH) {
                backoff.reset();
              }
            })
        .onComplete(
            unused -> ended(from, System.nanoTime() - started, started, length, stream),
            thrown -> failed(Failure.of(thrown), from));
    if (!stopped && access.discovery().remembered(kind, maxStaleness / 2) == null) {
      // So that no request has to wait for it.
      access.discovery().ask(kind, started + DISCOVERY_TIMEOUT);
    }
  }

  /** Whole seconds, and short enough to end well before the cache is stale. */
  private long watchLength(long age) {
    long longest = Math.min(LONGEST_WATCH, Math.min(maxStaleness / 3, (maxStaleness - age) / 2));
    double jitter = ThreadLocalRandom.current().nextDouble(0.75, 1);
    return Math.max(1, (long) (longest * jitter) / SECOND) * SECOND;
  }

  private void ended(Position<T> from, long lasted, long started, long length, WatchStream stream) {
    // The slack is for clocks that tick at different rates.
    if (lasted < length - length / 100 || stream.endedWithinAnEvent()) {
      failed(new Failure("the watch ended early"), from);
      return;
    }
    Position<T> next =
        new Position<>(from.resource(), from.listing(), started + Math.min(lasted, length));
    publish(next);
    backoff.reset();
    log.recovered();
    watch(next);
  }

  private void publish(Position<T> position) {
    if (!stopped) {
      view = new View<>(position.listing().store(), position.asOf());
      whenNotFresh =
          new CacheStatus(kind, State.STALE, 0, "the watch has not been heard within maxStaleness");
      settled.tryComplete();
    }
  }

  /** The position is where the failed watch began, or null for a failed list. */
  private void failed(Failure failure, @Nullable Position<T> from) {
    if (stopped) {
      return;
    }
    Reason reason = failure.reason();
    State state =
        switch (reason) {
          case UNAUTHORIZED, FORBIDDEN -> State.FORBIDDEN;
          case NOT_SERVED, NOT_ALLOWED -> State.NOT_SERVED;
          case TOO_LARGE -> State.TOO_LARGE;
          case EXPIRED -> State.STALE;
          case TIMEOUT -> from == null ? State.UNREACHABLE : State.STALE;
          case CONNECTION, NOT_FOUND, OTHER -> State.UNREACHABLE;
        };
    whenNotFresh = new CacheStatus(kind, state, 0, failure.text());
    boolean lasting =
        state != State.UNREACHABLE && state != State.STALE && reason != Reason.UNAUTHORIZED;
    if (lasting || freshStore() == null) {
      view = null;
      log.trouble(state, failure.text());
    }
    awaitsKind = reason == Reason.NOT_SERVED;
    boolean resumable = view != null && reason != Reason.EXPIRED && reason != Reason.NOT_FOUND;
    Position<T> resume = resumable ? from : null;
    boolean hopeless = reason == Reason.TOO_LARGE || reason == Reason.NOT_ALLOWED;
    pause =
        loop.at(System.nanoTime() + (hopeless ? LONG_PAUSE : backoff.next()), () -> retry(resume));
    settled.tryComplete();
  }

  private void retry(@Nullable Position<T> resume) {
    if (resume != null && freshStore() != null) {
      watch(resume);
    } else {
      list();
    }
  }

  private Future<Answer> send(
      Call call, long deadline, int maxBytes, @Nullable WatchStream stream) {
    if (stopped) {
      return Future.failedFuture(Failure.closed());
    }
    exchange = access.server().start(call, deadline, maxBytes, stream);
    return exchange.answer();
  }
}
