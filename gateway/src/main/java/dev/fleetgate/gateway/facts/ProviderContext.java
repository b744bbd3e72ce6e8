package dev.fleetgate.gateway.facts;

import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.support.WorkerPool;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What the fact providers of one gateway or command share. Safe on any thread. */
public final class ProviderContext implements AutoCloseable {
  private final Vertx vertx;
  private final FactMetrics metrics;
  private final boolean ownsStateDir;
  private final Map<Class<?>, Object> shared = new HashMap<>();
  private final List<WorkerPool> pools = new ArrayList<>();
  private volatile ServerSettings settings;

  /** For a command. */
  public ProviderContext(Vertx vertx, ServerSettings settings, FactMetrics metrics) {
    this(vertx, settings, metrics, false);
  }

  public ProviderContext(
      Vertx vertx, ServerSettings settings, FactMetrics metrics, boolean ownsStateDir) {
    this.ownsStateDir = ownsStateDir;
    this.vertx = vertx;
    this.settings = settings;
    this.metrics = metrics;
  }

  /** It closes the providers' clients at the end. */
  public Vertx vertx() {
    return vertx;
  }

  /** As last loaded, so ask again for each lookup. */
  public ServerSettings settings() {
    return settings;
  }

  public void configure(ServerSettings reloaded) {
    settings = reloaded;
  }

  /** Whether providers may write to the state folder, which only {@code serve} does. */
  public boolean ownsStateDir() {
    return ownsStateDir;
  }

  public FactMetrics metrics() {
    return metrics;
  }

  /** The one instance of a class, such as a client that several factories use. */
  public synchronized <T> T shared(Class<T> type, Function<ProviderContext, T> create) {
    Object known = shared.get(type);
    if (known == null) {
      known = create.apply(this);
      shared.put(type, known);
    }
    return type.cast(known);
  }

  /** New threads for blocking work, which end with this context. A lane may use {@code share}. */
  public synchronized WorkerPool newWorkers(String name, int size, int share) {
    WorkerPool pool = new WorkerPool(name, size, share);
    pools.add(pool);
    return pool;
  }

  @Override
  public synchronized void close() {
    pools.forEach(WorkerPool::close);
  }
}
