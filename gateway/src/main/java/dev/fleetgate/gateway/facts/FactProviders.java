package dev.fleetgate.gateway.facts;

import com.google.common.base.Suppliers;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link FactProviderFactory} services of one gateway or command. Safe on any thread. */
public final class FactProviders {
  private final List<FactProviderFactory<?>> factories = new ArrayList<>();

  public FactProviders() {
    ServiceLoader.load(FactProviderFactory.class, FactProviders.class.getClassLoader())
        .forEach(factories::add);
  }

  /** The cluster's own facts, and those of every service. */
  public FactRouter forCluster(String cluster, ClusterState state, ProviderContext context) {
    return forCluster(cluster, state.facts(), context);
  }

  FactRouter forCluster(String cluster, FactRouter own, ProviderContext context) {
    FactRouter router = own;
    for (FactProviderFactory<?> factory : factories) {
      router = withLive(router, factory, cluster, own, context);
    }
    return router;
  }

  /** Adds every service to a test case's own facts. Each answers at once. */
  public FactRouter forTest(FactRouter ofCase, List<MapValue> inventory) {
    FactRouter router = ofCase;
    for (FactProviderFactory<?> factory : factories) {
      router = withOffline(router, factory, inventory);
    }
    return router;
  }

  private static <K extends FactKey> FactRouter withLive(
      FactRouter router,
      FactProviderFactory<K> factory,
      String cluster,
      FactRouter own,
      ProviderContext context) {
    return router.with(
        factory.keyType(),
        new Contributed<>(
            Suppliers.memoize(() -> factory.forCluster(cluster, own, context)), factory.timeout()));
  }

  private static <K extends FactKey> FactRouter withOffline(
      FactRouter router, FactProviderFactory<K> factory, List<MapValue> inventory) {
    return router.with(
        factory.keyType(),
        (key, arrival) -> Future.succeededFuture(factory.inTest(key, inventory)));
  }

  /** Makes the provider on first use, and ends a lookup that would stall an audit. */
  private record Contributed<K extends FactKey>(
      Supplier<FactProvider<K>> provider, Duration timeout) implements FactProvider<K> {
    @Override
    public Future<Lookup<Value>> fetch(K key, long arrival) {
      return limited(provider.get().fetch(key, arrival));
    }

    @Override
    public Future<Lookup<Value>> fetchInBackground(K key, long arrival) {
      return limited(provider.get().fetchInBackground(key, arrival));
    }

    @Override
    public boolean isExternal() {
      return true;
    }

    private Future<Lookup<Value>> limited(Future<Lookup<Value>> lookup) {
      return lookup
          .timeout(timeout)
          .recover(
              error ->
                  error instanceof TimeoutException
                      ? Future.succeededFuture(
                          new Lookup.Unavailable<>(
                              "no answer within " + timeout.toMillis() + " ms"))
                      : Future.failedFuture(error));
    }

    @Override
    public @Nullable Fact cached(K key, Steps steps) {
      return provider.get().cached(key, steps);
    }

    @Override
    public boolean isKnownAbsent(K key) {
      return provider.get().isKnownAbsent(key);
    }

    @Override
    public Object failureGroup(K key) {
      return provider.get().failureGroup(key);
    }
  }
}
