package dev.fleetgate.gateway.metrics;

import dev.fleetgate.policies.engine.Placed;
import dev.fleetgate.policies.value.Labels;
import dev.fleetgate.registry.CacheStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The process's metrics. Safe on any thread. */
public final class Metrics {
  static final String CLUSTER = "cluster";

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final ExemptionHits exemptionHits = new ExemptionHits(registry);
  private final AtomicInteger valid = new AtomicInteger();
  private final Counter applied = reloads("applied");
  private final Counter refused = reloads("refused");
  private final Counter unknownCluster =
      Counter.builder("fleetgate.unknown.cluster.requests")
          .description("Requests for a cluster that is not configured")
          .register(registry);
  private final MultiGauge cacheStates =
      MultiGauge.builder("fleetgate.cache.state")
          .description("1 for the state that each cache is in")
          .register(registry);
  private final MultiGauge cacheSizes =
      MultiGauge.builder("fleetgate.cache.objects")
          .description("Objects in each cache")
          .register(registry);

  public Metrics() {
    Gauge.builder("fleetgate.config.valid", valid::get)
        .description("0 while the files have errors and the last good state is in force")
        .register(registry);
    List.of(
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new ProcessorMetrics(),
            new FileDescriptorMetrics())
        .forEach(binder -> binder.bindTo(registry));
  }

  private Counter reloads(String result) {
    return Counter.builder("fleetgate.config.reloads")
        .description("Changes to the configuration or the policies")
        .tag("result", result)
        .register(registry);
  }

  public ClusterMetrics forCluster(String name) {
    return new ClusterMetrics(registry, name, exemptionHits);
  }

  public void exemptionsInForce(Stream<Placed.Granted> exemptions) {
    exemptionHits.keepOnly(exemptions);
  }

  public void reloaded(boolean taken) {
    (taken ? applied : refused).increment();
  }

  public void unknownCluster() {
    unknownCluster.increment();
  }

  /** Takes time in proportion to the fleet, so it is not for an event loop. */
  public synchronized String scrape(
      boolean configValid, Map<String, List<CacheStatus>> cachesByCluster) {
    valid.set(configValid ? 1 : 0);
    List<MultiGauge.Row<?>> states = new ArrayList<>();
    List<MultiGauge.Row<?>> sizes = new ArrayList<>();
    cachesByCluster.forEach(
        (cluster, caches) -> {
          for (CacheStatus cache : caches) {
            Tags tags = Tags.of(CLUSTER, cluster, "kind", cache.kind().toString());
            states.add(MultiGauge.Row.of(tags.and("state", Labels.of(cache.state())), 1));
            sizes.add(MultiGauge.Row.of(tags, cache.objects()));
          }
        });
    cacheStates.register(states, true);
    cacheSizes.register(sizes, true);
    return registry.scrape();
  }
}
