package dev.fleetgate.benchmark;

import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.testing.Reply;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.net.PemTrustOptions;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Plays API servers, over TLS and HTTP/1.1, on an event loop of its own. A wrong verdict or a lost
 * connection ends the benchmark, unless the connection carried a large body.
 */
final class Caller implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final Context context = vertx.getOrCreateContext();
  private final HttpClientAgent client;
  private final List<Review> reviews;
  private final Deque<Line> idle = new ArrayDeque<>();

  private int next;

  /** Opens the connections, to each route in turn, and sends a review on each. */
  Caller(Server server, List<Route> routes, int connections, List<Review> reviews) {
    this.reviews = reviews;
    this.client =
        vertx.createHttpClient(
            new HttpClientOptions()
                .setSsl(true)
                .setKeepAliveTimeout(0)
                .setTrustOptions(new PemTrustOptions().addCertPath(server.authority().toString())));
    for (int i = 0; i < connections; i++) {
      open(routes.get(i % routes.size()));
    }
  }

  Caller(Server server, int connections, List<Review> reviews) {
    this(server, server.routes(), connections, reviews);
  }

  /** Adds a connection and sends a review on it, which is timed with the handshake. */
  Tally open(Route route) {
    Tally tally = new Tally();
    HttpConnectOptions address =
        new HttpConnectOptions().setHost("127.0.0.1").setPort(route.port());
    Promise<Line> opened = Promise.promise();
    long start = System.nanoTime();
    context.runOnContext(
        unused -> {
          Line line = new Line(() -> client.connect(address), route);
          exchange(line, start, tally).map(line).onSuccess(idle::add).onComplete(opened);
        });
    wait(opened.future(), Duration.ZERO);
    return tally;
  }

  /** Keeps so many reviews in flight, as fast as they are answered. */
  Tally flatOut(int inFlight, Duration length) {
    long end = System.nanoTime() + length.toNanos();
    return flatOut(inFlight, () -> System.nanoTime() - end < 0, length);
  }

  /** The same, until so many have been sent. */
  Tally flatOut(int inFlight, int count) {
    AtomicInteger left = new AtomicInteger(count - inFlight);
    return flatOut(inFlight, () -> left.getAndDecrement() > 0, TIMEOUT);
  }

  private Tally flatOut(int inFlight, BooleanSupplier again, Duration length) {
    Stretch stretch = new Stretch();
    stretch.again = again;
    for (int i = 0; i < inFlight; i++) {
      stretch.arrive(System.nanoTime());
    }
    return wait(stretch.finish(), length);
  }

  /**
   * Sends at even intervals, whatever has been answered. A review's time runs from when it was due,
   * so a stall counts against all that it held up.
   */
  Tally atRate(double perSecond, Duration length) {
    Stretch stretch = new Stretch();
    long start = System.nanoTime();
    for (long i = 0; i < perSecond * length.toMillis() / 1000; i++) {
      long due = start + (long) (i * 1e9 / perSecond);
      while (due - System.nanoTime() > 0) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      stretch.arrive(due);
    }
    return wait(stretch.finish(), Duration.ZERO);
  }

  private Future<?> exchange(Line line, long due, Tally tally) {
    Review review = reviews.get(next++ % reviews.size());
    return line.send(review)
        .map(reply -> count(review, reply, System.nanoTime() - due, tally))
        .recover(
            error -> {
              if (!Line.wasCutOff(review, error)) {
                return Future.failedFuture(error);
              }
              tally.countUnavailable();
              return Future.succeededFuture(tally);
            });
  }

  private static Tally count(Review review, Reply reply, long time, Tally tally) {
    Value response =
        reply.status() == 200 ? Json.parse(reply.body().getBytes()).at("response") : NullValue.NULL;
    if (reply.status() == 429) {
      tally.shed(time);
    } else if (reply.status() == 503
        || reply.status() == 408
        || response.at("status").at("code").equals(new IntValue(503))) {
      tally.countUnavailable();
    } else if (review.isAnsweredBy(response)) {
      tally.judged(time);
    } else {
      throw new IllegalStateException("expected denial " + review.denial() + ", got " + reply);
    }
    return tally;
  }

  private static <T> T wait(Future<T> future, Duration length) {
    try {
      return EventLoops.await(future, length.plus(TIMEOUT), "send the load");
    } catch (CannotRunException error) {
      throw new IllegalStateException(error);
    }
  }

  @Override
  public void close() {
    wait(vertx.close(), Duration.ZERO);
  }

  /** One stretch of load. Its state belongs to the event loop. */
  private final class Stretch {
    private final Tally tally = new Tally();
    private final Promise<Tally> done = Promise.promise();
    private final Deque<Long> withoutLine = new ArrayDeque<>();
    private BooleanSupplier again = () -> false;
    private int inFlight;
    private boolean finishing;

    void arrive(long due) {
      context.runOnContext(
          unused -> {
            withoutLine.add(due);
            proceed();
          });
    }

    Future<Tally> finish() {
      context.runOnContext(
          unused -> {
            finishing = true;
            proceed();
          });
      return done.future();
    }

    private void proceed() {
      while (!withoutLine.isEmpty() && !idle.isEmpty()) {
        Line line = idle.remove();
        inFlight++;
        exchange(line, withoutLine.remove(), tally)
            .onSuccess(unused -> answered(line))
            .onFailure(done::tryFail);
      }
      if (finishing && inFlight == 0) {
        done.tryComplete(tally.ended());
      }
    }

    private void answered(Line line) {
      inFlight--;
      idle.add(line);
      if (again.getAsBoolean()) {
        withoutLine.add(System.nanoTime());
      }
      proceed();
    }
  }
}
