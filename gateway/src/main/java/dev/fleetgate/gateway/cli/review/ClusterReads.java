package dev.fleetgate.gateway.cli.review;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.RateLimitedClient;
import dev.fleetgate.gateway.facts.RetryingFactFetcher;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.registry.Lookup;

/** What one cluster itself says, without the bundle. Blocks; for one thread. */
final class ClusterReads {
  private static final int MAX_REMEMBERED = 10_000;

  private final String name;
  private final boolean snapshot;
  private final FactRouter providers;

  /** There is one call at a time, which is limit enough. */
  private final RateLimitedClient client = new RateLimitedClient(Integer.MAX_VALUE);

  private final RetryingFactFetcher fetcher;
  private final LoadingCache<FactKey, Lookup<Value>> answers;

  /**
   * @param providers asked only for what comes from outside the cluster
   */
  ClusterReads(ClusterConfig cluster, FactRouter own, FactRouter providers) {
    this.name = cluster.name();
    this.snapshot = cluster.isSnapshot();
    this.providers = providers;
    this.fetcher = new RetryingFactFetcher(own, client);
    this.answers =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumSize(MAX_REMEMBERED)
            .build(CacheLoader.from(this::fetch));
  }

  /** Someone waits for a review, so a registry is not asked at an audit's slow pace. */
  private Lookup<Value> fetch(FactKey key) {
    return providers.isExternal(key)
        ? client.await(() -> providers.lookUp(key, System.nanoTime()))
        : fetcher.lookUp(key);
  }

  /** For a fact that many objects share. */
  Fact fact(FactKey key) {
    return FactRouter.fact(answers.getUnchecked(key));
  }

  /** For a fact that is not worth remembering, or whose kind of failure matters. */
  Lookup<Value> lookUp(FactKey key) {
    Lookup<Value> known = answers.getIfPresent(key);
    return known != null ? known : fetch(key);
  }

  /** Whether the answer is missing for want of access, and not because something is broken. */
  boolean lacksAccess(Lookup<Value> answer) {
    return snapshot || answer.isForbidden();
  }

  /** In the engine's words. */
  String unavailable(String what, String cause) {
    return what + " of " + this + " is unavailable: " + cause;
  }

  @Override
  public String toString() {
    return "cluster \"" + name + "\"";
  }
}
