package dev.fleetgate.gateway.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Strings;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.fleetgate.registry.testbed.Binaries;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A PostgreSQL server on loopback. The superuser "postgres" needs no password; others do. */
public final class Postgres implements AutoCloseable {
  /** PostgreSQL refuses to run as root, so root starts it as the user nobody. */
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final Path programs;
  private final Path folder;
  private final int port;
  private final List<String> settings;
  private int databases;
  private Process process;

  /** {@code settings} are such as {@code ssl=on}. {@code files} are put in the data folder. */
  public Postgres(Map<String, String> files, String... settings) throws IOException {
    Path installed = Binaries.find("postgres").toRealPath().getParent();
    this.folder = ROOT ? shortFolder() : Files.createTempDirectory("postgres");
    this.settings = List.of(settings);
    this.programs = ROOT ? reachable(installed) : installed;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      this.port = free.getLocalPort();
    }
    own(folder);
    Process init =
        launch(
            "initdb",
            "--username=postgres",
            "--no-sync",
            "--encoding=UTF8",
            "--locale=C",
            "--auth=trust");
    assertThat(init.onExit().join().exitValue()).as(log()).isZero();
    Files.writeString(
        folder.resolve("data/pg_hba.conf"),
        "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n");
    for (Map.Entry<String, String> file : files.entrySet()) {
      Path path = Files.writeString(folder.resolve("data").resolve(file.getKey()), file.getValue());
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
      own(path);
    }
    resume();
  }

  /**
   * An installation in root's home is closed to other users, so the server gets a copy of it. Conda
   * writes the installation's path into the programs, and the copies get another of the same
   * length.
   */
  private Path reachable(Path installed) throws IOException {
    if (run(asNobody(List.of("test", "-x", installed + "/postgres"))) == 0) {
      return installed;
    }
    Path bin = Files.createDirectories(folder.resolve("bin"));
    String prefix = installed.getParent().toString();
    for (String part : List.of("/lib", "/share")) {
      String to = folder + part;
      if (run(List.of("cp", "-alT", prefix + part, to)) != 0) {
        assertThat(run(List.of("cp", "-aT", prefix + part, to))).as("copying " + part).isZero();
      }
    }
    assertThat(prefix)
        .as("the path of PostgreSQL's installation")
        .hasSizeGreaterThanOrEqualTo(folder.toString().length());
    String moved = Strings.padEnd(folder.toString(), prefix.length(), '/');
    for (String program : List.of("postgres", "initdb")) {
      String content = Files.readString(installed.resolve(program), ISO_8859_1);
      Path copy =
          Files.writeString(bin.resolve(program), content.replace(prefix, moved), ISO_8859_1);
      Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
    return bin;
  }

  /** Its path is no longer than one such as {@code /root/kube}, which it may have to replace. */
  private static Path shortFolder() throws IOException {
    return Files.createDirectory(
        Path.of("/tmp", Integer.toString(new Random().nextInt(1 << 21, 1 << 25), 36)));
  }

  private static int run(List<String> command) throws IOException {
    return new ProcessBuilder(command)
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start()
        .onExit()
        .join()
        .exitValue();
  }

  private static List<String> asNobody(List<String> command) {
    return Stream.concat(
            Stream.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"),
            command.stream())
        .toList();
  }

  private static void own(Path path) throws IOException {
    if (ROOT) {
      Files.setAttribute(path, "unix:uid", 65534);
    }
  }

  private Process launch(String program, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(programs.resolve(program).toString(), "-D", folder + "/data"));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(ROOT ? asNobody(command) : command);
    builder.environment().put("TZ", "UTC0");
    return builder
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
        .start();
  }

  private String log() throws IOException {
    return Files.readString(folder.resolve("log"));
  }

  /** Starts it again, on the same port and with the same data. */
  public void resume() throws IOException {
    process =
        launch(
            "postgres",
            Stream.concat(
                    Stream.of(
                        "port=" + port,
                        "listen_addresses=127.0.0.1",
                        "unix_socket_directories=",
                        "fsync=off"),
                    settings.stream())
                .map(setting -> "--" + setting)
                .toArray(String[]::new));
    await()
        .pollInterval(Duration.ofMillis(20))
        .atMost(Jar.TIMEOUT)
        .ignoreExceptionsInstanceOf(SQLException.class)
        .until(() -> !process.isAlive() || execute("postgres", "SELECT 1"));
    assertThat(process.isAlive()).as(log()).isTrue();
  }

  /** Ends all connections and stops. */
  public void stop() throws IOException {
    if (process.isAlive()) {
      assertThat(run(List.of("sh", "-c", "kill -INT " + process.pid()))).isZero();
      process.onExit().orTimeout(Jar.TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    }
  }

  public int port() {
    return port;
  }

  /** Creates an empty database, and returns its name. */
  public synchronized String newDatabase() throws SQLException {
    String name = "history" + ++databases;
    execute("postgres", "CREATE DATABASE " + name + " STRATEGY file_copy");
    return name;
  }

  /** The value of {@code history.url} for the superuser. */
  public String url(String database) {
    return "postgresql://postgres@127.0.0.1:" + port + "/" + database;
  }

  public boolean execute(String database, String sql) throws SQLException {
    String url =
        "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?user=postgres&sslmode=disable";
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      return statement.execute(sql);
    }
  }

  @Override
  public void close() throws IOException {
    stop();
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
