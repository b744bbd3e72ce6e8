package dev.fleetgate.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.HistorySettings;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;

/** Gives tests empty databases of both kinds. All tests of a JVM share one PostgreSQL server. */
public enum Databases {
  SQLITE,
  POSTGRESQL;

  private static Postgres shared;

  /** Do not stop it. */
  public static synchronized Postgres server() throws IOException {
    if (shared == null) {
      Postgres started = new Postgres(Map.of());
      Runtime.getRuntime().addShutdownHook(new Thread(() -> closeAtExit(started)));
      shared = started;
    }
    return shared;
  }

  private static void closeAtExit(Postgres server) {
    try {
      server.close();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** With SQLite, the state folder decides which database it is. */
  public HistorySettings create() throws IOException, SQLException {
    return this == SQLITE
        ? HistorySettings.DEFAULT
        : settings("{url: '" + server().url(server().newDatabase()) + "'}");
  }

  /** Reads the value of {@code history}, which must be valid. */
  public static HistorySettings settings(String yaml) {
    Problems problems = new Problems();
    Config config = read(yaml, problems);
    assertThat(problems.errors()).isEmpty();
    return config.server().history();
  }

  public static Config read(String yaml, Problems problems) {
    String text =
        "version: 1\nclusters: [{name: one, snapshot: one.yaml, auth: none}]\nhistory: " + yaml;
    return Config.read(
        Path.of("fleetgate.yaml"),
        new SourceFile("fleetgate.yaml", text.getBytes(UTF_8)),
        problems);
  }
}
