package dev.fleetgate.gateway.decisions.trial;

import dev.fleetgate.gateway.evaluation.EvaluatedRequest;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The facts that a request saw, then the caches, and then one lookup at a time. It blocks. */
final class TrialFacts implements Facts {
  private static final Fact TOO_LATE = new Fact.Unavailable("the trial did not wait for it");

  private final Map<FactKey, Fact> known = new HashMap<>();
  private final FactRouter router;
  private final Deadline deadline;

  TrialFacts(AnsweredRequest answered, Deadline deadline) {
    this.router = answered.facts();
    this.deadline = deadline;
    for (EvaluatedRequest.Read read : answered.reads()) {
      // A cache can show only an inventory to be empty, and it is asked again for that.
      if (read.fetched() || !(read.fact() instanceof Fact.Absent)) {
        known.put(read.key(), read.fact());
      }
    }
  }

  @Override
  public @Nullable Fact get(FactKey key, Steps steps) {
    return known.computeIfAbsent(key, unused -> router.cached(key, steps));
  }

  @Override
  public @Nullable Fact inventory(FactKey.Selected key, Steps steps) {
    Fact fact = get(key, steps);
    return fact == null && router.isKnownAbsent(key) ? Fact.ABSENT : fact;
  }

  void fetch(Set<FactKey> keys) {
    for (FactKey key : keys) {
      known.put(key, deadline.passed() ? TOO_LATE : lookUp(key));
    }
  }

  private Fact lookUp(FactKey key) {
    CompletableFuture<Fact> lookup =
        router.fetch(key, deadline.arrival()).toCompletionStage().toCompletableFuture();
    return Threads.await(lookup, deadline.due() - System.nanoTime())
        ? lookup.getNow(TOO_LATE)
        : TOO_LATE;
  }
}
