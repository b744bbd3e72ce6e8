package dev.fleetgate.gateway.facts;

import com.google.common.base.Ticker;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.registry.Lookup;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Asks a cluster for facts, for work that can wait longer than an admission request. Each type of
 * object has a circuit breaker, so that a failing one costs little time and no other's facts. One
 * thread.
 */
public final class RetryingFactFetcher {
  /** How long an open breaker answers in the cluster's place. */
  public static final Duration PAUSE = Duration.ofSeconds(10);

  private static final int TRIES = 2;
  private static final int MAX_FAILURES = 10;
  private static final Duration MAX_WAITING = Duration.ofMinutes(2);

  /** One type's failures in a row, with the sum of their Retry-After. */
  private record Failures(int count, Duration waiting, Lookup<Value> latest, long pauseEnd) {
    static final Failures NONE = new Failures(0, Duration.ZERO, new Lookup.Absent<>(), 0);

    Failures and(Lookup.Unavailable<Value> failure, long now) {
      return new Failures(
          count + 1,
          waiting.plus(failure.retryAfter()),
          failure,
          now + PAUSE.plus(failure.retryAfter()).toNanos());
    }

    boolean isOpen(long now) {
      return (count >= MAX_FAILURES || waiting.compareTo(MAX_WAITING) >= 0) && pauseEnd - now > 0;
    }
  }

  private final FactRouter router;
  private final RateLimitedClient client;
  private final Ticker ticker;
  private final Map<Object, Failures> failuresByType = new HashMap<>();

  public RetryingFactFetcher(FactRouter router, RateLimitedClient client) {
    this(router, client, Ticker.systemTicker());
  }

  RetryingFactFetcher(FactRouter router, RateLimitedClient client, Ticker ticker) {
    this.router = router;
    this.client = client;
    this.ticker = ticker;
  }

  /** Asks twice, as one lookup has only a second. */
  public Fact fetch(FactKey key) {
    return FactRouter.fact(lookUp(key));
  }

  /** As {@link #fetch}, for a caller that treats a missing permission in its own way. */
  public Lookup<Value> lookUp(FactKey key) {
    Object type = router.providerOf(key).failureGroup(key);
    Failures failures = failuresByType.getOrDefault(type, Failures.NONE);
    for (int tries = 0; tries < TRIES && !failures.isOpen(ticker.read()); tries++) {
      Lookup<Value> answer = client.await(() -> router.lookUpInBackground(key, System.nanoTime()));
      // A 403 comes at once, and says nothing of other namespaces or names.
      if (!(answer instanceof Lookup.Unavailable<Value> failure) || failure.forbidden()) {
        failuresByType.remove(type);
        return answer;
      }
      failures = failures.and(failure, ticker.read());
      failuresByType.put(type, failures);
      if (!failures.isOpen(ticker.read())) {
        client.pause(failure.retryAfter());
      }
    }
    return failures.latest();
  }
}
