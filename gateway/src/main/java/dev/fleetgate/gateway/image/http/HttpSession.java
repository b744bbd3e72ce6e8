package dev.fleetgate.gateway.image.http;

import dev.fleetgate.gateway.config.RegistrySettings;
import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** The requests of one lookup, within that lookup's limits. Safe on any thread. */
public final class HttpSession implements AutoCloseable {
  private static final int MAX_CALLS = 512;
  private static final int CALLS_AT_ONCE = 4;
  private static final int MAX_REDIRECTS = 5;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  /**
   * Whose requests these are.
   *
   * @param namedHosts those that a fleet's policy names in full
   * @param owner who is charged for the memory
   * @param account stands for the credentials
   * @param loginsWithheld whether the gateway has logins that this caller may not use
   */
  public record Caller(
      RegistrySettings settings,
      Set<String> namedHosts,
      Object owner,
      Object account,
      boolean loginsWithheld) {}

  private final GuardedHttp http;
  private final Caller caller;
  private final ReceiveBudget.Part memory;
  private final AtomicInteger calls = new AtomicInteger();

  /** The calls take turns among these places, and each waits for the last one in its place. */
  private final Future<?>[] latest = new Future<?>[CALLS_AT_ONCE];

  HttpSession(GuardedHttp http, Caller caller, ReceiveBudget.Part memory) {
    this.http = http;
    this.caller = caller;
    this.memory = memory;
  }

  public Caller caller() {
    return caller;
  }

  /**
   * Follows redirects, with neither the credentials nor the form. Fails with a {@link
   * RemoteFailure}, also for a 429.
   */
  public Future<HttpAnswer> send(HttpCall call) {
    int number = calls.getAndIncrement();
    if (number >= MAX_CALLS) {
      return Future.failedFuture(
          new RemoteFailure(Reason.TOO_LARGE, "it takes more than " + MAX_CALLS + " requests"));
    }
    Promise<HttpAnswer> answer = Promise.promise();
    replaceLatest(number % latest.length, answer.future())
        .transform(unused -> follow(call, 0))
        .onComplete(answer);
    return answer.future();
  }

  /** Counts what is made of an answer. Throws a {@link RemoteFailure} if there is no room. */
  public void reserve(long bytes) {
    memory.take(bytes);
  }

  private synchronized Future<?> replaceLatest(int place, Future<?> next) {
    Future<?> before = latest[place];
    latest[place] = next;
    return before != null ? before : Future.succeededFuture();
  }

  private Future<HttpAnswer> follow(HttpCall call, int redirects) {
    // Throws once the lookup has ended.
    memory.take(0);
    return http.send(call, caller, memory)
        .compose(
            answer -> {
              if (!REDIRECTS.contains(answer.status()) || !call.form().isEmpty()) {
                return Future.succeededFuture(answer);
              }
              if (redirects == MAX_REDIRECTS || answer.header("Location").isEmpty()) {
                throw new RemoteFailure(
                    Reason.UNREACHABLE, Origin.of(call.url()) + " redirects without end");
              }
              return follow(call.at(onward(call.url(), answer.header("Location"))), redirects + 1);
            });
  }

  /** A URL that the server at {@code from} points to. It must not give up TLS. */
  public static URI onward(URI from, String reference) {
    URI next = Origin.resolve(from, reference);
    if (Origin.of(from).tls() && !Origin.of(next).tls()) {
      throw new RemoteFailure(
          Reason.REFUSED, Origin.of(from) + " points to " + Origin.of(next) + " without TLS");
    }
    return next;
  }

  /** Ends the answers that are still being read, and refuses further requests. */
  @Override
  public void close() {
    memory.close();
  }
}
