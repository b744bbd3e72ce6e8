package dev.fleetgate.gateway.judge;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.gateway.state.ClusterState;
import dev.fleetgate.policies.budget.Steps;
import dev.fleetgate.policies.fact.Fact;
import dev.fleetgate.policies.fact.FactKey;
import dev.fleetgate.policies.fact.Facts;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The facts that one request has seen. Each stays as first seen, however the cluster moves on. */
final class RequestFacts implements Facts {
  /** A worker may still be reading when the deadline concludes the request on its event loop. */
  private final Map<FactKey, Fact> seen = new ConcurrentHashMap<>(4);

  private final Map<FactKey, Future<Fact>> asked = new HashMap<>();
  private final ClusterState state;
  private final Judge.LookupListener listener;

  RequestFacts(ClusterState state, Judge.LookupListener listener) {
    this.state = state;
    this.listener = listener;
  }

  @Override
  public @Nullable Fact get(FactKey key, Steps steps) {
    Fact fact = seen.get(key);
    if (fact != null) {
      return fact;
    }
    fact = state.cached(key, steps);
    if (fact == null) {
      return null;
    }
    listener.cacheHit();
    return fix(key, fact);
  }

  /** Asks once for each key, however often it is called. For the request's event loop. */
  Future<Fact> fetch(FactKey key, long arrival) {
    return asked.computeIfAbsent(key, unused -> ask(key, arrival));
  }

  private Future<Fact> ask(FactKey key, long arrival) {
    return state
        .fetch(key, arrival)
        .map(
            fact -> {
              listener.directLookup(fact);
              return fix(key, fact);
            });
  }

  /** For the request's event loop. */
  List<Judged.Read> all() {
    List<Judged.Read> all = new ArrayList<>(seen.size());
    seen.forEach((key, fact) -> all.add(new Judged.Read(key, fact, asked.containsKey(key))));
    return all;
  }

  private Fact fix(FactKey key, Fact fact) {
    return requireNonNullElse(seen.putIfAbsent(key, fact), fact);
  }
}
