package dev.fleetgate.policies.simulation;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** Reads this package's resources. */
final class Tables {
  private Tables() {}

  static byte[] read(String name) {
    try (InputStream table = Tables.class.getResourceAsStream(name)) {
      return Objects.requireNonNull(table, name).readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
