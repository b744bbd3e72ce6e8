package dev.fleetgate.gateway.admin;

import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.EventLoops;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;

/**
 * Sends a file in chunks, from a worker thread, no faster than the client reads. The headers go
 * with the first chunk, so an early failure can still be answered with an error.
 */
final class DownloadWriter extends Writer {
  private static final int CHUNK_LENGTH = 64 << 10;
  private static final Duration STALL_TIMEOUT = Duration.ofSeconds(60);

  private final HttpServerResponse response;
  private final String contentType;
  private final String fileName;
  private final StringBuilder pending = new StringBuilder();

  DownloadWriter(HttpServerResponse response, String contentType, String fileName) {
    this.response = response;
    this.contentType = contentType;
    this.fileName = fileName;
  }

  @Override
  public void write(char[] text, int offset, int length) throws IOException {
    pending.append(text, offset, length);
    if (pending.length() >= CHUNK_LENGTH
        && !Character.isHighSurrogate(pending.charAt(pending.length() - 1))) {
      flush();
    }
  }

  @Override
  public void flush() throws IOException {
    if (!response.headWritten()) {
      response
          .setChunked(true)
          .putHeader(HttpHeaders.CONTENT_TYPE, contentType)
          .putHeader(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"" + fileName + "\"")
          .putHeader("X-Content-Type-Options", "nosniff")
          .putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
    }
    try {
      EventLoops.await(response.write(pending.toString()), STALL_TIMEOUT, "send an export");
      pending.setLength(0);
    } catch (CannotRunException error) {
      throw new IOException(error);
    }
  }

  /** The route ends the response, once it knows that all was written. */
  @Override
  public void close() {}
}
