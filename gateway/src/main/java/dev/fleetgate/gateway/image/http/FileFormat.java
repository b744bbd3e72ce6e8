package dev.fleetgate.gateway.image.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.support.files.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a file that the configuration names must hold. Its methods block.
 *
 * @param expected in words, for an error
 * @param parser gives nothing for a malformed text
 */
public record FileFormat<T>(String expected, Function<String, Optional<T>> parser) {
  private static final int MAX_BYTES = 4 << 20;

  /** Throws a {@link RemoteFailure} if the file is unreadable or malformed. */
  public T read(Path file) {
    return parse(file, textOf(file));
  }

  static String textOf(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(MAX_BYTES), UTF_8).replaceFirst("^\uFEFF", "");
    } catch (IOException error) {
      throw unusable(file, "cannot be read: " + Disk.cause(error));
    }
  }

  T parse(Path file, String text) {
    return parser.apply(text).orElseThrow(() -> unusable(file, "does not hold " + expected));
  }

  private static RemoteFailure unusable(Path file, String problem) {
    return new RemoteFailure(
        RemoteFailure.Reason.REFUSED, "the gateway's file " + file + " " + problem);
  }
}
