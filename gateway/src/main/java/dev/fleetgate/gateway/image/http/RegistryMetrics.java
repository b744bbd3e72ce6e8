package dev.fleetgate.gateway.image.http;

import dev.fleetgate.gateway.facts.FactMetrics;
import dev.fleetgate.gateway.facts.ProviderContext;
import java.util.function.LongSupplier;
import java.util.function.ObjIntConsumer;

/** The metrics of calls to registries, and of the facts about images. Safe on any thread. */
public final class RegistryMetrics {
  /** How a call ended. */
  enum Outcome {
    ANSWERED,
    THROTTLED,
    FAILED,
    REFUSED
  }

  /** Where a fact came from. */
  public enum Source {
    CACHE,
    REGISTRY,
    UNAVAILABLE
  }

  private final ObjIntConsumer<Outcome> calls;
  private final ObjIntConsumer<Source> lookups;
  private volatile LongSupplier cachedBytes = () -> 0;

  private RegistryMetrics(FactMetrics metrics) {
    this.calls =
        metrics.counters(
            "registry.calls", "HTTP requests to image registries", "result", Outcome.class);
    this.lookups =
        metrics.counters(
            "image.lookups",
            "Facts about images, by where the answer came from",
            "result",
            Source.class);
    metrics.gauge(
        "image_cache_bytes",
        "Memory of the cached facts about images",
        () -> cachedBytes.getAsLong());
  }

  public static RegistryMetrics of(ProviderContext context) {
    return context.shared(RegistryMetrics.class, unused -> new RegistryMetrics(context.metrics()));
  }

  void count(Outcome outcome) {
    calls.accept(outcome, 1);
  }

  public void count(Source source) {
    lookups.accept(source, 1);
  }

  public void watchCache(LongSupplier bytes) {
    cachedBytes = bytes;
  }
}
