package dev.fleetgate.gateway.facts;

import com.google.common.collect.ImmutableMap;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One cluster's facts: hands each key to the provider of its class. Immutable, and safe on any
 * thread. Nothing here blocks.
 */
public final class FactRouter {
  public static final FactRouter EMPTY = new FactRouter(Map.of());

  private static final FactProvider<FactKey> NONE =
      (key, arrival) -> Future.succeededFuture(new Lookup.Unavailable<>("no provider serves it"));

  private final Map<Class<?>, FactProvider<?>> providers;

  private FactRouter(Map<Class<?>, FactProvider<?>> providers) {
    this.providers = providers;
  }

  /** Throws if the class has a provider already. */
  public <K extends FactKey> FactRouter with(Class<K> keyType, FactProvider<K> provider) {
    return new FactRouter(
        ImmutableMap.<Class<?>, FactProvider<?>>builder()
            .putAll(providers)
            .put(keyType, provider)
            .buildOrThrow());
  }

  /** Answers with these objects, in the place of any that the cluster has under their names. */
  FactRouter withObjects(Map<FactKey.Named, ? extends Value> objects) {
    Map<Class<?>, FactProvider<?>> replaced = new HashMap<>(providers);
    FactProvider<FactKey.Named> first =
        (key, arrival) -> {
          Value object = objects.get(key);
          return object == null
              ? lookUp(key, arrival)
              : Future.succeededFuture(new Lookup.Found<>(object));
        };
    replaced.put(FactKey.Named.class, first);
    return new FactRouter(replaced);
  }

  @SuppressWarnings("unchecked") // A provider is only ever stored under the class of its keys.
  FactProvider<FactKey> providerOf(FactKey key) {
    if (key instanceof FactKey.Computed computed) {
      return new Redirect(providerOf(computed.plain()), computed.plain(), true);
    }
    if (key instanceof FactKey.Uncached uncached) {
      return new Redirect(providerOf(uncached.plain()), uncached.plain(), false);
    }
    return (FactProvider<FactKey>) providers.getOrDefault(key.getClass(), NONE);
  }

  /** See {@link FactProvider#cached}. */
  public @Nullable Fact cached(FactKey key, Steps steps) {
    return providerOf(key).cached(key, steps);
  }

  /** See {@link FactProvider#isKnownAbsent}. */
  public boolean isKnownAbsent(FactKey key) {
    return providerOf(key).isKnownAbsent(key);
  }

  /** Never fails, whatever the provider does, and completes on any thread. */
  public Future<Fact> fetch(FactKey key, long arrival) {
    return lookUp(key, arrival).map(FactRouter::fact);
  }

  /** See {@link FactProvider#isExternal}. */
  public boolean isExternal(FactKey key) {
    return providerOf(key).isExternal();
  }

  /** As {@link #fetch}, for a caller that may ask again. */
  public Future<Lookup<Value>> lookUp(FactKey key, long arrival) {
    return guarded(() -> providerOf(key).fetch(key, arrival));
  }

  /** See {@link FactProvider#fetchInBackground}. */
  Future<Lookup<Value>> lookUpInBackground(FactKey key, long arrival) {
    return guarded(() -> providerOf(key).fetchInBackground(key, arrival));
  }

  private static Future<Lookup<Value>> guarded(Supplier<Future<Lookup<Value>>> lookup) {
    return Future.succeededFuture(lookup)
        .compose(Supplier::get)
        .map(Objects::requireNonNull)
        // The error's message could quote the key or a credential.
        .otherwise(
            error -> new Lookup.Unavailable<>("internal error: " + error.getClass().getName()));
  }

  public static Fact fact(Lookup<Value> lookup) {
    if (lookup instanceof Lookup.Found<Value> found) {
      return new Fact.Found(found.value());
    }
    return lookup instanceof Lookup.Unavailable<Value> unavailable
        ? new Fact.Unavailable(unavailable.cause())
        : Fact.ABSENT;
  }

  /** Answers with what a provider says of another key. */
  private record Redirect(FactProvider<FactKey> provider, FactKey plain, boolean usesCache)
      implements FactProvider<FactKey> {
    @Override
    public Future<Lookup<Value>> fetch(FactKey key, long arrival) {
      return provider.fetch(plain, arrival);
    }

    @Override
    public Future<Lookup<Value>> fetchInBackground(FactKey key, long arrival) {
      return provider.fetchInBackground(plain, arrival);
    }

    @Override
    public boolean isExternal() {
      return provider.isExternal();
    }

    @Override
    public @Nullable Fact cached(FactKey key, Steps steps) {
      return usesCache ? provider.cached(plain, steps) : null;
    }

    @Override
    public Object failureGroup(FactKey key) {
      return provider.failureGroup(plain);
    }
  }
}
