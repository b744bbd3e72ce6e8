package dev.fleetgate.gateway.admission;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.auth.Proof;
import dev.fleetgate.gateway.fleet.ClusterContext;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** Has workers settle the proofs that take work, for one event loop. */
final class Doorman {
  private static final int MOST_WAITING = 1000;
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final Context context;
  private final Map<String, Integer> waitingByCluster = new HashMap<>();

  Doorman(Context context) {
    this.context = context;
  }

  /** Fails with a refusal if it cannot tell in time. */
  Future<Boolean> settle(ClusterContext cluster, Proof.Pending proof) {
    String name = cluster.name();
    if (waitingByCluster.getOrDefault(name, 0) >= MOST_WAITING) {
      return Future.failedFuture(busy());
    }
    waitingByCluster.merge(name, 1, Integer::sum);
    return requireNonNull(cluster.shares().parsing().submit(context, proof.work()::getAsBoolean))
        .andThen(
            done ->
                waitingByCluster.computeIfPresent(
                    name, (key, count) -> count == 1 ? null : count - 1))
        .timeout(PATIENCE)
        .recover(error -> Future.failedFuture(error instanceof TimeoutException ? busy() : error));
  }

  private static Refusal busy() {
    return new Refusal(429, "too many of this cluster's certificates are waiting to be checked");
  }
}
