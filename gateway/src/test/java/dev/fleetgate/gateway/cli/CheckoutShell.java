package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.registry.testbed.Binaries;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Runs the manual's commands as a reader would, in a folder that stands for both the top of the
 * checkout and the reader's home.
 */
final class CheckoutShell implements AutoCloseable {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  /** The JVM announces these on standard error, which would count as a command's output. */
  private static final List<String> JVM_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  /** {@code output} has standard error too, as a terminal does. */
  record Result(int status, String output) {
    String orFail() {
      assertThat(status).as(output).isZero();
      return output;
    }
  }

  private final Path folder;
  private final String path;
  private final List<Process> started = new ArrayList<>();
  private final StringBuilder definitions = new StringBuilder();

  /** Skips the test if one of the programs is missing. */
  CheckoutShell(Path folder, String... programs) throws IOException {
    this.folder = folder;
    StringBuilder folders = new StringBuilder();
    for (String program : programs) {
      folders
          .append(Binaries.find(program).toAbsolutePath().getParent())
          .append(File.pathSeparator);
    }
    path = folders + System.getenv("PATH");
    Files.createSymbolicLink(folder.resolve("config"), ROOT.resolve("config"));
    Path launcher =
        write(
            "fleetgate",
            "#!/bin/sh\nexec '%s' '%s' -jar '%s' \"$@\"\n"
                .formatted(
                    Path.of(System.getProperty("java.home"), "bin", "java"),
                    String.join("' '", Jar.QUICK_START),
                    ROOT.resolve("gateway/target/fleetgate.jar")));
    assertThat(launcher.toFile().setExecutable(true)).isTrue();
  }

  Path write(String name, String content) {
    return new Workspace(folder).write(name, content);
  }

  /** Repeats these lines before each later command, since a terminal keeps what they define. */
  void define(String lines) {
    definitions.append(lines).append('\n');
  }

  /** Stops at the first command that fails. */
  Result run(String commands) throws IOException, InterruptedException {
    Path output = Files.createTempFile(folder, "output", ".txt");
    Process process = start(definitions + commands, output);
    assertThat(process.waitFor(3, TimeUnit.MINUTES)).as(commands).isTrue();
    return new Result(process.exitValue(), Files.readString(output));
  }

  /** Starts the gateway as in a second terminal, and waits until it listens. */
  void serve(String command) throws IOException {
    Path log = folder.resolve("serve.log");
    Process gateway = start("exec " + command, log);
    await()
        .atMost(Jar.TIMEOUT)
        .until(() -> !gateway.isAlive() || Files.readString(log).contains("listening"));
    assertThat(gateway.isAlive()).as(Files.readString(log)).isTrue();
  }

  /** Starts a command that runs until this shell is closed. */
  void background(String command) throws IOException {
    start("exec " + command, Files.createTempFile(folder, "output", ".txt"));
  }

  private Process start(String commands, Path output) throws IOException {
    ProcessBuilder shell =
        new ProcessBuilder("sh", "-ec", commands)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    Map<String, String> environment = shell.environment();
    environment.putAll(Map.of("HOME", folder.toString(), "PATH", path, "no_proxy", "127.0.0.1"));
    environment.remove("KUBECONFIG");
    JVM_VARIABLES.forEach(environment::remove);
    Process process = shell.start();
    started.add(process);
    return process;
  }

  @Override
  public void close() {
    for (Process process : started) {
      if (process.isAlive()) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
      }
    }
    await().atMost(Jar.TIMEOUT).until(() -> started.stream().noneMatch(Process::isAlive));
  }
}
