package dev.fleetgate.gateway.facts;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.registry.Lookup;
import java.time.Duration;
import java.util.List;

/**
 * Adds a kind of fact. {@link java.util.ServiceLoader} makes one instance for a gateway or a
 * command, whether or not a policy needs it, so its constructor must do no work.
 */
public interface FactProviderFactory<K extends FactKey> {
  /** The very class of the keys, and not a supertype. */
  Class<K> keyType();

  /** After this long, a lookup counts as unavailable. The provider may go on, to fill its cache. */
  Duration timeout();

  /**
   * Called when a policy of the cluster first asks for such a key, and again after the cluster is
   * opened anew. It must not block. A provider is never closed.
   *
   * @param clusterFacts the cluster's own objects
   */
  FactProvider<K> forCluster(String cluster, FactRouter clusterFacts, ProviderContext context);

  /** The answer in {@code fleetgate test}, from a case's inventory alone. */
  Lookup<Value> inTest(K key, List<MapValue> inventory);
}
