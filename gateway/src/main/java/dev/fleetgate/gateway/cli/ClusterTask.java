package dev.fleetgate.gateway.cli;

import com.google.common.base.Suppliers;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.facts.CommandConnections;
import dev.fleetgate.gateway.registration.HostCheck;
import dev.fleetgate.gateway.registration.webhooks.RegistrationException;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.ClusterApi;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs a command's work for one cluster on a thread that may block. Connects on first use. */
final class ClusterTask {
  private static final int MAX_CONCURRENT = 16;
  private static final Duration TIMEOUT = Duration.ofMinutes(3);

  private final Supplier<CommandConnections> connections;
  private final List<ClusterState> opened = new ArrayList<>();

  private ClusterTask(Supplier<CommandConnections> connections) {
    this.connections = connections;
  }

  /** Runs the job for several items at once, and delivers the results in the items' order. */
  static <T, R> void runAll(
      ServerSettings settings,
      List<T> items,
      BiFunction<T, ClusterTask, R> job,
      Consumer<R> results) {
    List<CommandConnections> made = new CopyOnWriteArrayList<>();
    Supplier<CommandConnections> shared =
        Suppliers.memoize(
            () -> {
              made.add(new CommandConnections(settings));
              return made.get(0);
            });
    ExecutorService threads = Threads.pool("command", MAX_CONCURRENT);
    try {
      items.stream()
          .map(
              item ->
                  CompletableFuture.supplyAsync(
                      () -> new ClusterTask(shared).run(job, item), threads))
          .toList()
          .forEach(result -> results.accept(result.join()));
    } finally {
      threads.shutdownNow();
      made.forEach(CommandConnections::close);
    }
  }

  private <T, R> R run(BiFunction<T, ClusterTask, R> job, T item) {
    try {
      return job.apply(item, this);
    } finally {
      opened.forEach(ClusterState::close);
    }
  }

  Vertx vertx() {
    return connections.get().vertx();
  }

  HostCheck hostCheck(ServerSettings settings) {
    return new HostCheck(settings.admission().home(), connections.get().host());
  }

  ClusterApi<Value> open(ClusterConfig cluster) {
    return connect(cluster).api();
  }

  ClusterState connect(ClusterConfig cluster) {
    ClusterState state = connections.get().open(cluster);
    opened.add(state);
    return state;
  }

  static <V> V await(Future<V> future) throws CannotRunException {
    try {
      return EventLoops.await(future, TIMEOUT, "finish");
    } catch (CannotRunException error) {
      Throwable cause = future.cause();
      throw cause == null
          ? error
          : new CannotRunException(RegistrationException.describe(cause), cause);
    }
  }
}
