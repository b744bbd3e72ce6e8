package dev.fleetgate.gateway.testing;

import dev.fleetgate.gateway.decisions.trial.TrialRunner;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.fleet.FleetReconciler;
import dev.fleetgate.gateway.fleet.SharedResources;
import dev.fleetgate.gateway.fleet.StagedVersions;
import dev.fleetgate.gateway.fleet.StartupState;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.function.LongSupplier;

/** A fleet without ports or timers, which polls its files when a test says so. */
public final class PolledFleet implements AutoCloseable {
  private final Vertx vertx = EventLoops.create();
  private final SharedResources shared;
  private final FleetReconciler reconciler;

  public PolledFleet(Path configFile) throws CannotRunException {
    this(configFile, System::nanoTime);
  }

  public PolledFleet(Path configFile, LongSupplier nanoTime) throws CannotRunException {
    StartupState first = StartupState.read(configFile);
    Metrics metrics = new Metrics();
    shared = new SharedResources(vertx, metrics, first, new TrialRunner());
    reconciler = new FleetReconciler(first, shared, metrics, StagedVersions.NONE, nanoTime);
  }

  public Fleet now() {
    return reconciler.get();
  }

  public ClusterContext cluster(String name) {
    return now().clusters().get(name);
  }

  public void poll(int times) {
    for (int i = 0; i < times; i++) {
      reconciler.poll();
    }
  }

  @Override
  public void close() {
    reconciler.close();
    shared.close();
    vertx.close();
  }
}
