package dev.fleetgate.gateway.telemetry.metrics;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.fleetgate.gateway.evaluation.Evaluator;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.spi.fact.Fact;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** One cluster's meters. All are made at once, so that each series starts at zero. */
public final class ClusterMetrics implements Evaluator.LookupListener {
  private static final Duration[] BUCKETS =
      IntStream.of(1, 5, 10, 25, 100, 250, 1000, 3000, 10_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final MeterRegistry registry;
  private final String cluster;
  private final List<Meter> meters = new ArrayList<>();
  private final Map<Phase, Map<Decision.Verdict, Counter>> decisions = new EnumMap<>(Phase.class);
  private final Map<String, Counter> findings;
  private final Map<String, Counter> lookups;
  private final Map<String, Counter> refusals;
  private final Counter cacheHits;
  private final Timer latency;
  private final ExemptionHits exemptionHits;
  private final PolicyHits policyHits;
  private final AtomicInteger policies = new AtomicInteger();
  private final LongAdder observed = new LongAdder();
  private final LongAdder refused = new LongAdder();
  private volatile int standingRefusal;

  ClusterMetrics(
      MeterRegistry registry, String cluster, ExemptionHits exemptionHits, PolicyHits policyHits) {
    this.policyHits = policyHits;
    this.registry = registry;
    this.exemptionHits = exemptionHits;
    this.cluster = cluster;
    for (Phase phase : Phase.values()) {
      decisions.put(
          phase, Maps.toMap(List.of(Decision.Verdict.values()), each -> decisions(phase, each)));
    }
    List<String> effects = Lists.transform(List.of(PolicyResult.Effect.values()), EnumNames::of);
    findings =
        counters("fleetgate.findings", "Policy results other than a pass", "effect", effects);
    List<String> results = List.of("found", "absent", "unavailable");
    lookups =
        counters(
            "fleetgate.direct.lookups", "Facts asked of the cluster itself", "result", results);
    List<String> codes = List.of("400", "401", "408", "413", "429", "500", "503");
    refusals =
        counters(
            "fleetgate.refused.requests", "Requests answered with an HTTP error", "code", codes);
    cacheHits = counter("fleetgate.cache.hits", "Facts served from a cache");
    latency =
        Timer.builder("fleetgate.decision.duration")
            .description("From a review's headers to its answer")
            .tag(Metrics.CLUSTER, cluster)
            .serviceLevelObjectives(BUCKETS)
            .register(registry);
    meters.add(latency);
    meters.add(
        Gauge.builder("fleetgate.policies", policies::get)
            .description("Policies in force, each with one binding")
            .tag(Metrics.CLUSTER, cluster)
            .register(registry));
  }

  private Counter decisions(Phase phase, Decision.Verdict verdict) {
    String help = "Reviews judged; under observe, by the verdict that was withheld";
    String[] tags = {"route", EnumNames.of(phase), "verdict", EnumNames.of(verdict)};
    return counter("fleetgate.decisions", help, tags);
  }

  private Map<String, Counter> counters(
      String name, String help, String label, List<String> values) {
    return Maps.toMap(values, value -> counter(name, help, label, value));
  }

  private Counter counter(String name, String help, String... tags) {
    Counter counter =
        Counter.builder(name)
            .description(help)
            .tag(Metrics.CLUSTER, cluster)
            .tags(tags)
            .register(registry);
    meters.add(counter);
    return counter;
  }

  public void decided(Phase phase, Decision decision, long nanoseconds) {
    count(requireNonNull(decisions.get(phase)), decision.verdict());
    if (decision.observed() && decision.verdict() != Decision.Verdict.ALLOWED) {
      observed.increment();
    }
    // Tested first, so that event loops do not contend for a write on every request.
    if (standingRefusal != 0) {
      standingRefusal = 0;
    }
    latency.record(nanoseconds, TimeUnit.NANOSECONDS);
    for (PolicyResult result : decision.results()) {
      count(findings, EnumNames.of(result.effect()));
    }
    if (!decision.results().isEmpty()) {
      exemptionHits.count(decision.results());
      policyHits.count(decision.results(), decision.observed());
    }
  }

  /** Counts the reviews with this verdict, on both routes. */
  public long reviewCount(Decision.Verdict verdict) {
    long count = 0;
    for (Map<Decision.Verdict, Counter> byVerdict : decisions.values()) {
      count += (long) requireNonNull(byVerdict.get(verdict)).count();
    }
    return count;
  }

  public void policiesInForce(int count) {
    policies.set(count);
  }

  public void refused(int code) {
    count(refusals, Integer.toString(code));
    // A 400 is also the proper answer to the gateway's own check of a URL.
    if (code != 400) {
      refused.increment();
      standingRefusal = code;
    }
  }

  /** Counts the reviews that would have been denied without {@code observe}. */
  public long observedCount() {
    return observed.sum();
  }

  /** Counts the calls that got an HTTP error other than 400. */
  public long refusedCount() {
    return refused.sum();
  }

  /** The HTTP status of the last such error, or 0 if a verdict was given after it. */
  public int standingRefusal() {
    return standingRefusal;
  }

  @Override
  public void cacheHit() {
    cacheHits.increment();
  }

  @Override
  public void directLookup(Fact result) {
    String notFound = result instanceof Fact.Absent ? "absent" : "unavailable";
    count(lookups, result instanceof Fact.Found ? "found" : notFound);
  }

  public void remove() {
    meters.forEach(registry::remove);
  }

  private static <L> void count(Map<L, Counter> counters, L label) {
    requireNonNull(counters.get(label)).increment();
  }
}
