package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.definition.Definition;
import dev.fleetgate.gateway.definition.LastGood;
import dev.fleetgate.gateway.files.Disk;
import dev.fleetgate.gateway.files.FileWatch;
import dev.fleetgate.gateway.log.LogKeys;
import dev.fleetgate.gateway.metrics.Metrics;
import dev.fleetgate.policies.source.Problem;
import dev.fleetgate.policies.source.Problems;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the fleet in step with its files, and on the last good state while they are bad. {@link
 * #get} is safe on any thread; the rest blocks, and is for one thread at a time.
 */
public final class FleetKeeper implements Supplier<Fleet>, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FleetKeeper.class);

  private final Path configFile;
  private final ServerSettings settings;
  private final Contexts contexts;
  private final Metrics metrics;
  private Map<String, ClusterFiles> clusters;
  private FileWatch watch;
  private List<Problem> refused;
  private volatile Fleet fleet;

  public FleetKeeper(FirstLoad first, Commons commons, Metrics metrics) {
    this.configFile = first.configFile;
    this.settings = first.settings();
    this.contexts = new Contexts(commons);
    this.metrics = metrics;
    this.clusters = first.clusters;
    this.watch = first.candidate.watch();
    this.refused = first.candidate.problems().errors();
    this.fleet =
        new Fleet(
            first.definition.revision(),
            Instant.now(),
            contexts.update(clusters.values()),
            errors());
    if (refused.isEmpty()) {
      announce(first.definition, first.candidate.problems());
    }
    logNew(List.of());
  }

  @Override
  public Fleet get() {
    return fleet;
  }

  public Future<?> synced() {
    return contexts.synced();
  }

  /** Looks at the files once, and takes any change that has settled. */
  public void poll() {
    List<Problem> before = fleet.errors();
    Map<String, ClusterFiles> refreshed = new LinkedHashMap<>();
    clusters.forEach((name, files) -> refreshed.put(name, files.refreshed()));
    if (!refreshed.equals(clusters)) {
      clusters = refreshed;
      fleet =
          new Fleet(
              fleet.revision(), fleet.loadedAt(), contexts.update(clusters.values()), errors());
      LOG.info("a cluster's token, kubeconfig or snapshot changed");
    }
    if (watch.changedAndSettled()) {
      reload();
    }
    logNew(before);
  }

  private void reload() {
    Candidate candidate = Candidate.read(configFile, clusters);
    if (candidate.watch().changed()) {
      // Some files may be from before a swap, and some from after it.
      return;
    }
    watch = candidate.watch();
    refused = candidate.problems().errors();
    Definition definition = candidate.definition();
    metrics.reloaded(definition != null);
    if (definition == null) {
      fleet = new Fleet(fleet.revision(), fleet.loadedAt(), fleet.clusters(), errors());
      return;
    }
    clusters = candidate.clusters();
    fleet =
        new Fleet(
            definition.revision(), Instant.now(), contexts.update(clusters.values()), errors());
    announce(definition, candidate.problems());
    if (!definition.server().equals(settings)) {
      LOG.warn("changes to stateDir, admission and admin take effect at the next start");
    }
  }

  private void announce(Definition definition, Problems warnings) {
    try {
      new LastGood(settings.stateDir()).save(definition.sources());
    } catch (IOException error) {
      LOG.warn("cannot keep the last good state in {}: {}", settings.stateDir(), Disk.cause(error));
    }
    warnings.all().forEach(warning -> LOG.warn("{}", warning));
    LOG.atInfo().addKeyValue(LogKeys.REVISION, definition.revision()).log("configuration loaded");
  }

  private List<Problem> errors() {
    Stream<Problem> ofClusters =
        clusters.values().stream()
            .flatMap(files -> files.all().stream())
            .flatMap(part -> part.errors().stream());
    return Stream.concat(refused.stream(), ofClusters).distinct().toList();
  }

  private void logNew(List<Problem> before) {
    if (!fleet.errors().isEmpty() && !fleet.errors().equals(before)) {
      fleet.errors().forEach(error -> LOG.error("{}", error));
      LOG.atError()
          .addKeyValue(LogKeys.REVISION, fleet.revision())
          .log("the files have errors; keeping the last good state");
    }
  }

  @Override
  public void close() {
    contexts.close();
  }
}
