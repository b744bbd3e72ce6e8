package dev.fleetgate.gateway.telemetry.metrics;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.fleetgate.gateway.facts.FactMetrics;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.value.EnumNames;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The process's metrics. Safe on any thread. */
public final class Metrics implements FactMetrics, AutoCloseable {
  public static final String CLUSTER = "cluster";

  /** Takes a gauge's series, with the values of its labels in their order. */
  @FunctionalInterface
  public interface Rows {
    void add(double value, String... labels);
  }

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final ExemptionHits exemptionHits = new ExemptionHits(registry);

  private final PolicyHits policyHits = new PolicyHits(registry.getPrometheusRegistry());
  private final DroppedRecords droppedRecords = new DroppedRecords();
  private final JvmGcMetrics collections = new JvmGcMetrics();
  private final Counter applied = reloads("applied");
  private final Counter refused = reloads("refused");
  private final Counter unknownCluster =
      counter("unknown.cluster.requests", "Requests for a cluster that is not configured");

  public Metrics() {
    List.of(
            new JvmMemoryMetrics(),
            collections,
            new JvmThreadMetrics(),
            new UptimeMetrics(),
            new ProcessorMetrics(),
            new FileDescriptorMetrics())
        .forEach(binder -> binder.bindTo(registry));
  }

  private Counter reloads(String result) {
    return counter(
        "config.reloads", "Changes to the configuration or the policies", "result", result);
  }

  private Counter counter(String name, String help, String... tags) {
    return Counter.builder("fleetgate." + name).description(help).tags(tags).register(registry);
  }

  @Override
  public <E extends Enum<E>> ObjIntConsumer<E> counters(
      String name, String help, String label, Class<E> type) {
    Map<E, Counter> counters =
        Maps.toMap(EnumSet.allOf(type), each -> counter(name, help, label, EnumNames.of(each)));
    return (constant, count) -> requireNonNull(counters.get(constant)).increment(count);
  }

  public ClusterMetrics forCluster(String name) {
    return new ClusterMetrics(registry, name, exemptionHits, policyHits);
  }

  public DroppedRecords droppedRecords() {
    return droppedRecords;
  }

  public PolicyHits policyHits() {
    return policyHits;
  }

  public long hitsOf(ScopedPolicy.ScopedExemption exemption) {
    return exemptionHits.of(exemption);
  }

  public void exemptionsInForce(Stream<ScopedPolicy.ScopedExemption> exemptions) {
    exemptionHits.keepOnly(exemptions);
  }

  public void reloaded(boolean taken) {
    (taken ? applied : refused).increment();
  }

  public void unknownCluster() {
    unknownCluster.increment();
  }

  /** A gauge whose series are computed at each scrape, so that none outlives its subject. */
  public void gauge(String name, String help, List<String> labels, Consumer<Rows> series) {
    GaugeWithCallback.builder()
        .name("fleetgate_" + name)
        .help(help)
        .labelNames(labels.toArray(String[]::new))
        .callback(callback -> series.accept(callback::call))
        .register(registry.getPrometheusRegistry());
  }

  @Override
  public void gauge(String name, String help, LongSupplier value) {
    gauge(name, help, List.of(), rows -> rows.add((double) value.getAsLong()));
  }

  /** One series of the value 1, named {@code fleetgate_NAME_info}, whose label holds a text. */
  public void info(String name, String help, String label, Supplier<String> text) {
    registry
        .getPrometheusRegistry()
        .register(
            () ->
                InfoSnapshot.builder()
                    .name("fleetgate_" + name)
                    .help(help)
                    .dataPoint(new InfoSnapshot.InfoDataPointSnapshot(Labels.of(label, text.get())))
                    .build());
  }

  /** Takes time in proportion to the fleet, so it is not for an event loop. */
  public String scrape() {
    return registry.scrape();
  }

  @Override
  public void close() {
    collections.close();
  }
}
