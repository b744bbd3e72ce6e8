package dev.fleetgate.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.registration.agent.AgentManifests;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The built jar as a process, run from a folder outside the checkout. */
public final class Jar implements AutoCloseable {
  public static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** The benchmark sets the property, to run the jar on the image's JDK. */
  public static final Path JDK =
      Path.of(System.getProperty("fleetgate.jdk", System.getProperty("java.home")));

  public static final Path BUILT = Path.of("target/fleetgate.jar");

  /**
   * Most runs are over before the optimizing compiler would have paid for itself. The build makes
   * the class archive, and a JVM that finds none, or one that does not fit, runs without it. {@code
   * JarContentsIT} runs the jar with its bytecode verified.
   */
  public static final List<String> QUICK_START =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:-BytecodeVerificationRemote",
          "-XX:SharedArchiveFile=" + Path.of("target/tests.jsa").toAbsolutePath(),
          "-Xlog:cds*=off");

  /** As in the Dockerfile. */
  public static final Map<String, String> IMAGE_ENVIRONMENT =
      Map.of("MALLOC_ARENA_MAX", "2", "MALLOC_MMAP_THRESHOLD_", "131072");

  private final Process process;
  private final Path out;
  private final Path err;

  public Jar(Path folder, String... arguments) throws IOException {
    this(folder, QUICK_START, arguments);
  }

  public Jar(Path folder, List<String> javaOptions, String... arguments) throws IOException {
    this(BUILT, folder, Map.of(), javaOptions, arguments);
  }

  public Jar(
      Path jar,
      Path folder,
      Map<String, String> environment,
      List<String> javaOptions,
      String... arguments)
      throws IOException {
    this(JDK, jar, folder, environment, javaOptions, arguments);
  }

  public Jar(
      Path jdk,
      Path jar,
      Path folder,
      Map<String, String> environment,
      List<String> javaOptions,
      String... arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(jdk.resolve("bin/java").toString());
    command.addAll(javaOptions);
    command.addAll(List.of("-jar", jar.toAbsolutePath().toString()));
    command.addAll(List.of(arguments));
    out = Files.createTempFile(folder, "out", ".txt");
    err = Files.createTempFile(folder, "err", ".txt");
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().putAll(environment);
    process =
        builder
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
  }

  public static Jar serve(Workspace workspace) throws IOException {
    return new Jar(workspace.folder(), "serve", "--config", "fleetgate.yaml");
  }

  /** Runs with the JVM options of its Deployment, and with the token in the file CLUSTER.agent. */
  public static Jar agent(Workspace workspace, String url, String cluster, Path kubeconfig)
      throws IOException {
    return new Jar(
        BUILT,
        workspace.folder(),
        IMAGE_ENVIRONMENT,
        AgentManifests.JVM_OPTIONS,
        "agent",
        "--url=" + url,
        "--cluster=" + cluster,
        "--ca-file=" + workspace.authority(),
        "--token-file=" + cluster + ".agent",
        "--kubeconfig=" + kubeconfig);
  }

  /** Waits until the gateway is ready. */
  public Endpoint endpoint(Workspace workspace) {
    await().atMost(TIMEOUT).until(() -> !process.isAlive() || !logged("listening").isEmpty());
    assertThat(process.isAlive()).as(err()).isTrue();
    Value line = logged("listening").get(0);
    return new Endpoint(workspace.authority(), port(line.at("admission")), port(line.at("admin")))
        .whenReady();
  }

  private static int port(Value address) {
    return Integer.parseInt(address.text().replaceFirst(".*:", ""));
  }

  /** The log's lines with this message. */
  public List<Value> logged(String message) {
    return err()
        .lines()
        .filter(line -> line.startsWith("{") && line.endsWith("}"))
        .map(Json::parse)
        .filter(line -> line.at("message").text().equals(message))
        .toList();
  }

  public String out() {
    return read(out);
  }

  public String err() {
    return read(err);
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  public Jar input(String text) throws IOException {
    try (OutputStream input = process.getOutputStream()) {
      input.write(text.getBytes(UTF_8));
    }
    return this;
  }

  public ProcessHandle process() {
    return process.toHandle();
  }

  public void terminate() {
    process.destroy();
  }

  public int exitStatus() {
    await().atMost(TIMEOUT).until(() -> !process.isAlive());
    return process.exitValue();
  }

  @Override
  public void close() {
    process.destroyForcibly();
    exitStatus();
  }
}
