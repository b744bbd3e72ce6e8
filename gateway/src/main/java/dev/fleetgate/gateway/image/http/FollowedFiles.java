package dev.fleetgate.gateway.image.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.gateway.support.files.Disk;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads files that the configuration names, on a worker and at each use, so that a rotation takes
 * effect at once. While a file is missing or half written, its last good content serves. Safe on
 * any thread.
 */
public final class FollowedFiles<T> {
  private static final Logger LOG = LoggerFactory.getLogger(FollowedFiles.class);
  private static final int MAX_BYTES = 4 << 20;

  private record Version<T>(String text, T value, boolean outdated) {}

  private final Vertx vertx;
  private final WorkerPool.Lane workers;
  private final Function<String, Optional<T>> parser;
  private final String expected;
  private final Map<Path, Version<T>> lastGood = new HashMap<>();

  /**
   * The parser runs only when a file has changed, and gives nothing for a malformed one.
   *
   * @param expected what the file must hold, for an error
   */
  public FollowedFiles(
      Vertx vertx, WorkerPool.Lane workers, String expected, Function<String, Optional<T>> parser) {
    this.vertx = vertx;
    this.workers = workers;
    this.expected = expected;
    this.parser = parser;
  }

  /** Fails with a {@link RemoteFailure} if the file has never been good. */
  public Future<T> read(Path file) {
    return RemoteFailure.unlessFull(
        workers.submit(vertx.getOrCreateContext(), () -> current(file)));
  }

  private synchronized T current(Path file) {
    Version<T> before = lastGood.get(file);
    String problem = "does not hold " + expected;
    try (InputStream in = Files.newInputStream(file)) {
      String text = new String(in.readNBytes(MAX_BYTES), UTF_8).replaceFirst("^\uFEFF", "");
      Optional<T> value =
          before != null && before.text.equals(text)
              ? Optional.of(before.value)
              : parser.apply(text);
      if (value.isPresent()) {
        lastGood.put(file, new Version<>(text, value.get(), false));
        return value.get();
      }
    } catch (IOException error) {
      problem = "cannot be read: " + Disk.cause(error);
    }
    if (before == null) {
      throw new RemoteFailure(Reason.REFUSED, "the gateway's file " + file + " " + problem);
    }
    if (!before.outdated) {
      LOG.warn("{} {}; keeping its last good content", file, problem);
      lastGood.put(file, new Version<>(before.text, before.value, true));
    }
    return before.value;
  }
}
