package dev.fleetgate.gateway.image.http;

import dev.fleetgate.gateway.support.WorkerPool;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads files that the configuration names, on a worker and at each use, so that a rotation takes
 * effect at once. While a file is missing or half written, its last good content serves. Safe on
 * any thread.
 */
public final class FollowedFiles<T> {
  private static final Logger LOG = LoggerFactory.getLogger(FollowedFiles.class);

  private record Version<T>(String text, T value, boolean outdated) {}

  private final Vertx vertx;
  private final WorkerPool.Lane workers;
  private final FileFormat<T> format;
  private final Map<Path, Version<T>> lastGood = new HashMap<>();

  /** A file is parsed only when it has changed. */
  public FollowedFiles(Vertx vertx, WorkerPool.Lane workers, FileFormat<T> format) {
    this.vertx = vertx;
    this.workers = workers;
    this.format = format;
  }

  /** Fails with a {@link RemoteFailure} if the file has never been good. */
  public Future<T> read(Path file) {
    return RemoteFailure.unlessFull(
        workers.submit(vertx.getOrCreateContext(), () -> current(file)));
  }

  private synchronized T current(Path file) {
    Version<T> before = lastGood.get(file);
    try {
      String text = FileFormat.textOf(file);
      T value =
          before != null && before.text.equals(text) ? before.value : format.parse(file, text);
      lastGood.put(file, new Version<>(text, value, false));
      return value;
    } catch (RemoteFailure unusable) {
      if (before == null) {
        throw unusable;
      }
      if (!before.outdated) {
        LOG.warn("{}; keeping its last good content", unusable.getMessage());
        lastGood.put(file, new Version<>(before.text, before.value, true));
      }
      return before.value;
    }
  }
}
