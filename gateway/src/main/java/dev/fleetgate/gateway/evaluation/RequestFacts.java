package dev.fleetgate.gateway.evaluation;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.support.budget.Steps;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The facts that one request has seen. Each keeps its first value, even if the cluster changes. */
final class RequestFacts implements Facts {
  private record Queued(SetQuotas.Quota quota, FactKey key) {}

  private record Routed(FactRouter router) implements LookupLimiter.Source {
    @Override
    public Future<Fact> fetch(FactKey key, long arrival) {
      return router.fetch(key, arrival);
    }
  }

  /** A worker may still be reading when the deadline concludes the request on its event loop. */
  private final Map<FactKey, Fact> seen = new ConcurrentHashMap<>(4);

  /** Kept apart from those, as the same list must still be fetched if it is read as params. */
  private final Set<FactKey> emptyInventories = ConcurrentHashMap.newKeySet(0);

  private final Map<FactKey, Future<Fact>> asked = new HashMap<>();
  private final Map<Queued, Future<Fact>> queued = new HashMap<>();
  private final FactRouter router;
  private final Evaluator.LookupListener listener;

  RequestFacts(FactRouter router, Evaluator.LookupListener listener) {
    this.router = router;
    this.listener = listener;
  }

  @Override
  public @Nullable Fact get(FactKey key, Steps steps) {
    Fact fact = seen.get(key);
    if (fact != null) {
      return fact;
    }
    fact = router.cached(key, steps);
    if (fact == null) {
      return null;
    }
    listener.cacheHit();
    return keepFirst(key, fact);
  }

  @Override
  public @Nullable Fact inventory(FactKey.Selected key, Steps steps) {
    if (emptyInventories.contains(key)) {
      return Fact.ABSENT;
    }
    Fact fact = get(key, steps);
    if (fact != null || !router.isKnownAbsent(key)) {
      return fact;
    }
    listener.cacheHit();
    emptyInventories.add(key);
    return Fact.ABSENT;
  }

  /** Asks once for each key, however often it is called. For the request's event loop. */
  Future<Fact> fetch(FactKey key, long arrival) {
    return asked.computeIfAbsent(key, unused -> recorded(key, router.fetch(key, arrival)));
  }

  /**
   * As {@link #fetch}, in a set's turn. Null if its queue is full, which leaves the fact open: no
   * other set waits in that queue, or finds the fact unavailable because of it.
   */
  @Nullable Future<Fact> fetchWithin(SetQuotas.Quota quota, FactKey key, Deadline deadline) {
    if (router.isExternal(key)) {
      // Its provider has queues of its own. Here a slow one would hold up the cluster's lookups.
      return fetch(key, deadline.arrival());
    }
    Queued place = new Queued(quota, key);
    Future<Fact> known = asked.getOrDefault(key, queued.get(place));
    if (known != null) {
      return known;
    }
    Future<Fact> lookup = quota.lookups().fetch(new Routed(router), key, deadline);
    return lookup == null ? null : queued.computeIfAbsent(place, unused -> recorded(key, lookup));
  }

  private Future<Fact> recorded(FactKey key, Future<Fact> lookup) {
    return lookup.map(
        fact -> {
          listener.directLookup(fact);
          return keepFirst(key, fact);
        });
  }

  /** For the request's event loop. */
  List<EvaluatedRequest.Read> all() {
    Set<FactKey> fetched = new HashSet<>(asked.keySet());
    queued.keySet().forEach(place -> fetched.add(place.key));
    List<EvaluatedRequest.Read> all = new ArrayList<>(seen.size());
    seen.forEach(
        (key, fact) -> all.add(new EvaluatedRequest.Read(key, fact, fetched.contains(key))));
    for (FactKey key : emptyInventories) {
      if (!seen.containsKey(key)) {
        all.add(new EvaluatedRequest.Read(key, Fact.ABSENT, false));
      }
    }
    return all;
  }

  private Fact keepFirst(FactKey key, Fact fact) {
    return requireNonNullElse(seen.putIfAbsent(key, fact), fact);
  }
}
