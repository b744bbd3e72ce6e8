package dev.fleetgate.gateway.recalls;

import dev.fleetgate.gateway.facts.FactProvider;
import dev.fleetgate.gateway.facts.FactProviderFactory;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Objects to subjects that start with "bad", hangs on "slow", and breaks on "broken". */
public final class RecallProviders implements FactProviderFactory<Recall> {
  static final AtomicInteger LOOKUPS = new AtomicInteger();

  @Override
  public Class<Recall> keyType() {
    return Recall.class;
  }

  @Override
  public Duration timeout() {
    return Duration.ofMillis(200);
  }

  @Override
  public FactProvider<Recall> forCluster(
      String cluster, FactRouter clusterFacts, ProviderContext context) {
    return (key, arrival) -> {
      LOOKUPS.incrementAndGet();
      if (key.subject().equals("broken")) {
        throw new IllegalStateException("a credential");
      }
      if (key.subject().equals("slow")) {
        return Promise.<Lookup<Value>>promise().future();
      }
      return Future.succeededFuture(
          key.subject().startsWith("bad")
              ? new Lookup.Found<>(new StringValue(key.subject() + " is withdrawn from " + cluster))
              : new Lookup.Absent<>());
    };
  }

  @Override
  public Lookup<Value> inTest(Recall key, List<MapValue> inventory) {
    return inventory.stream()
        .filter(object -> StoredObjects.name(object).equals(key.subject()))
        .<Lookup<Value>>map(object -> new Lookup.Found<>(object.at("text")))
        .findFirst()
        .orElseGet(Lookup.Absent::new);
  }
}
