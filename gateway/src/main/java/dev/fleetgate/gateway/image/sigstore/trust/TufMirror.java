package dev.fleetgate.gateway.image.sigstore.trust;

import com.google.common.base.Throwables;
import dev.fleetgate.gateway.image.http.HttpAnswer;
import dev.fleetgate.gateway.image.http.HttpCall;
import dev.fleetgate.gateway.image.http.HttpSession;
import dev.fleetgate.gateway.image.http.Origin;
import dev.sigstore.tuf.Fetcher;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the files of a TUF repository for one update, within one deadline. It blocks. */
final class TufMirror implements AutoCloseable {
  private static final Duration TIME_LIMIT = Duration.ofSeconds(30);
  private static final int MAX_MEBIBYTES = 4;

  private final String base;

  /** Null for a mirror on disk. */
  private final @Nullable HttpSession http;

  private final long deadline = System.nanoTime() + TIME_LIMIT.toNanos();

  TufMirror(Function<Origin, HttpSession> sessions, String url) {
    this.base = url.endsWith("/") ? url : url + "/";
    this.http = url.startsWith("file:") ? null : sessions.apply(Origin.of(URI.create(base)));
  }

  /** The folder is empty, or ends with a slash. */
  Fetcher folder(String folder) {
    return new Fetcher() {
      @Override
      public String getSource() {
        return base + folder;
      }

      @Override
      public byte @Nullable [] fetchResource(String name, int maxLength) throws IOException {
        byte[] content = read(folder + name);
        // The updater always asks as for consistent snapshots, and checks versions and hashes.
        String plain = name.replaceFirst("(^|(?<=/))\\p{XDigit}+\\.(?=[^/]+$)", "");
        if (content == null && !plain.equals(name) && !plain.equals("root.json")) {
          content = read(folder + plain);
        }
        if (content != null && content.length > Math.min(maxLength, MAX_MEBIBYTES << 20)) {
          throw new IOException(name + " is larger than it may be");
        }
        return content;
      }
    };
  }

  private byte @Nullable [] read(String path) throws IOException {
    if (http != null) {
      return download(http, path);
    }
    try (InputStream file = Files.newInputStream(Path.of(URI.create(base)).resolve(path))) {
      return file.readNBytes((MAX_MEBIBYTES << 20) + 1);
    } catch (NoSuchFileException absent) {
      return null;
    }
  }

  private byte @Nullable [] download(HttpSession session, String path) throws IOException {
    HttpAnswer response;
    try {
      response =
          session
              .send(HttpCall.of(HttpMethod.GET, URI.create(base + path), "*/*", MAX_MEBIBYTES))
              .toCompletionStage()
              .toCompletableFuture()
              .get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException failed) {
      throw new IOException(Throwables.getRootCause(failed).getMessage(), failed);
    } catch (TimeoutException late) {
      throw new IOException("no answer within " + TIME_LIMIT.toSeconds() + " s", late);
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the gateway is stopping");
    }
    return switch (response.status()) {
      case 200 -> response.body().getBytes();
      // Object stores answer 403 for a file that does not exist.
      case 403, 404 -> null;
      default -> throw new IOException("it answered " + response.status() + " for " + path);
    };
  }

  @Override
  public void close() {
    if (http != null) {
      http.close();
    }
  }
}
