package dev.fleetgate.gateway.facts;

import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * Answers one kind of key for one cluster. It owns its cache and its bounds. Every method is called
 * on any thread, event loops included, and must not block.
 */
@FunctionalInterface
public interface FactProvider<K extends FactKey> {
  /**
   * Asks the source itself. Completes on any thread. The cause of an unavailable answer is not
   * redacted.
   *
   * @param arrival when the asking request came in, by {@link System#nanoTime}
   */
  Future<Lookup<Value>> fetch(K key, long arrival);

  /** As {@link #fetch}, for an audit or a replay, which no write waits for. */
  default Future<Lookup<Value>> fetchInBackground(K key, long arrival) {
    return fetch(key, arrival);
  }

  /** Whether it asks a service outside the cluster, and so takes none of the cluster's slots. */
  default boolean isExternal() {
    return false;
  }

  /**
   * An answer that needs no lookup, or null. A search through a cache is paid for with the steps.
   */
  default @Nullable Fact cached(K key, Steps steps) {
    return null;
  }

  /** Whether a fresh cache lacks it. That is enough for an inventory, though not for a param. */
  default boolean isKnownAbsent(K key) {
    return false;
  }

  /** Keys that fail together. After many failures, an audit leaves them alone for a while. */
  default Object failureGroup(K key) {
    return key.getClass();
  }
}
