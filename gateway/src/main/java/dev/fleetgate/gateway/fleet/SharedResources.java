package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.decisions.store.DecisionRecorder;
import dev.fleetgate.gateway.decisions.store.RecordCounters;
import dev.fleetgate.gateway.decisions.trial.TrialRunner;
import dev.fleetgate.gateway.evaluation.SetQuotas;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.facts.FactProviders;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.facts.StateSource;
import dev.fleetgate.gateway.fleet.discovery.ClusterDiscovery;
import dev.fleetgate.gateway.fleet.quota.BytesInFlight;
import dev.fleetgate.gateway.fleet.quota.ClusterQuota;
import dev.fleetgate.gateway.fleet.quota.LargeBodyLimiter;
import dev.fleetgate.gateway.fleet.quota.ParsedMemory;
import dev.fleetgate.gateway.image.http.RegistryMetrics;
import dev.fleetgate.gateway.security.auth.GenerationFile;
import dev.fleetgate.gateway.security.auth.SecretGenerations;
import dev.fleetgate.gateway.support.PreemptivePool;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.registry.live.Connector;
import dev.fleetgate.registry.pin.Pin;
import io.vertx.core.Vertx;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** What all cluster contexts draw on. It holds no cluster's state. */
public final class SharedResources implements AutoCloseable {
  private static final int WAITING_EVALUATIONS = 256;
  private static final long PARSED_FOR_EACH_WORKER = 1 << 20;

  /** Requests that still hold a replaced context end within 30 s. An audit keeps it open itself. */
  private static final Duration CLOSE_DELAY = Duration.ofSeconds(35);

  private final Vertx vertx;
  private final Metrics metrics;
  private final Path stateDir;
  private final Connector connector;
  private final FactProviders providers = new FactProviders();
  private final ProviderContext providerContext;
  private final DecisionRecorder recorder;
  private final TrialRunner trials;

  /** A small part of the requests' memory, so that a tenant in many clusters cannot fill it. */
  private final AtomicLong roomForWaitingOnSets =
      new AtomicLong(Math.min(32 << 20, Runtime.getRuntime().maxMemory() * 3 / 100));

  private final BytesInFlight bytes = BytesInFlight.forHeap(Runtime.getRuntime().maxMemory());
  private final ParsedMemory parsed = ParsedMemory.forHeap(Runtime.getRuntime().maxMemory());
  private final WorkerPool parsers;
  private final WorkerPool evaluators;
  private final PreemptivePool setWorkers;

  /** It closes {@code trials}. */
  public SharedResources(Vertx vertx, Metrics metrics, StartupState first, TrialRunner trials) {
    this.trials = trials;
    int threads = Math.max(2, Runtime.getRuntime().availableProcessors());
    this.vertx = vertx;
    this.metrics = metrics;
    this.stateDir = first.settings().stateDir();
    this.connector = new Connector(vertx);
    this.providerContext = new ProviderContext(vertx, first.settings(), metrics, true);
    // Now, since a rate misses what a counter counted before its first scrape.
    RegistryMetrics.of(providerContext);
    this.recorder =
        new DecisionRecorder(
            stateDir,
            first.reloader().compiled().config().decisions(),
            recordCounters(metrics),
            new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    // Separate pools, because even an "unavailable" answer needs the uid from the body.
    this.parsers = new WorkerPool("parser", threads);
    this.evaluators = new WorkerPool("judge", threads);
    this.setWorkers = new PreemptivePool("set-judge", threads / 2);
  }

  ClusterQuota quotaFor(String cluster) {
    // The bodies that wait to be parsed are bounded by the bytes in flight.
    return new ClusterQuota(
        bytes.share(),
        parsed.share(),
        new LargeBodyLimiter(PARSED_FOR_EACH_WORKER * evaluators.share()),
        parsers.lane(Integer.MAX_VALUE),
        evaluators.lane(WAITING_EVALUATIONS),
        new SetQuotas(setWorkers, roomForWaitingOnSets),
        metrics.forCluster(cluster),
        recorder,
        trials,
        new SecretGenerations(new GenerationFile(stateDir, cluster).read()));
  }

  void configure(Config config) {
    recorder.configure(config.decisions());
    providerContext.configure(config.server());
  }

  ClusterState open(@Nullable StateSource source, Pin pin) {
    return source == null ? ClusterState.UNREADABLE : source.open(connector, pin, stateDir);
  }

  FactRouter facts(String cluster, ClusterState state) {
    return providers.forCluster(cluster, state, providerContext);
  }

  ClusterDiscovery newDiscovery() {
    return new ClusterDiscovery(connector, stateDir);
  }

  void retire(ClusterState state) {
    vertx.setTimer(CLOSE_DELAY.toMillis(), timer -> state.close());
  }

  @Override
  public void close() {
    recorder.close();
    trials.close();
    parsers.close();
    evaluators.close();
    setWorkers.close();
    providerContext.close();
    connector.close();
  }

  private static RecordCounters recordCounters(Metrics metrics) {
    ObjIntConsumer<RecordCounters.WriteOutcome> counters =
        metrics.counters(
            "decision.records",
            "What became of decision records",
            "result",
            RecordCounters.WriteOutcome.class);
    return (outcome, records) -> {
      counters.accept(outcome, records);
      if (outcome.isLoss()) {
        metrics.droppedRecords().add(records);
      }
    };
  }
}
