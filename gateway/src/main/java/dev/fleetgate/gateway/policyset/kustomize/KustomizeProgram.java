package dev.fleetgate.gateway.policyset.kustomize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.fleetgate.gateway.config.KustomizeSettings;
import dev.fleetgate.gateway.support.files.Disk;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs kustomize or kubectl on staged files, in a temporary folder and within limits. */
record KustomizeProgram(KustomizeSettings settings, BuildLimits limits) {
  private static final Logger LOG = LoggerFactory.getLogger(KustomizeProgram.class);
  private static final Duration MAX_QUEUING = Duration.ofMinutes(5);
  private static final int POLL_MILLIS = 20;
  private static final int MAX_ERROR_BYTES = 16 << 10;
  private static final Pattern RESIDENT = Pattern.compile("RssAnon:\\s*(\\d+) kB");

  /** What a set's remaining builds may still take. Waiting for a slot costs nothing. */
  static final class Budget {
    private long nanos;
    private long outputBytes;
  }

  Budget newBudget() {
    Budget budget = new Budget();
    budget.nanos = limits.time().toNanos();
    budget.outputBytes = limits.outputBytes();
    return budget;
  }

  BuildResult run(StagedFiles staged, Budget budget) {
    Optional<Path> program = find();
    if (program.isEmpty()) {
      return new BuildResult.Unfinished(
          "found no program "
              + String.join(" or ", settings.programs())
              + "; install it, or give its path as the set's \"kustomize\"");
    }
    try {
      if (!limits.slots().tryAcquire(MAX_QUEUING.toSeconds(), TimeUnit.SECONDS)) {
        return new BuildResult.Unfinished("too many other builds are waiting");
      }
      try {
        return inTemporaryFolder(program.get(), staged, budget);
      } finally {
        limits.slots().release();
      }
    } catch (IOException error) {
      return new BuildResult.Unfinished(Disk.cause(error));
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      return new BuildResult.Unfinished("the gateway is stopping");
    }
  }

  private Optional<Path> find() {
    List<String> folders =
        Splitter.on(File.pathSeparator)
            .omitEmptyStrings()
            .splitToList(requireNonNullElse(System.getenv("PATH"), ""));
    return settings.programs().stream()
        .flatMap(
            name ->
                name.contains("/")
                    ? Stream.of(Path.of(name))
                    : folders.stream().map(folder -> Path.of(folder, name).toAbsolutePath()))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  private BuildResult inTemporaryFolder(Path program, StagedFiles staged, Budget budget)
      throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("fleetgate-kustomize");
    try {
      staged.writeTo(folder);
      return execute(program, folder, budget);
    } finally {
      try {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
      } catch (IOException error) {
        LOG.warn("cannot delete {}: {}", folder, Disk.cause(error));
      }
    }
  }

  /** Plugins and Helm are off unless a flag enables them. With an empty PATH, there is no git. */
  private BuildResult execute(Path program, Path folder, Budget budget)
      throws IOException, InterruptedException {
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    String verb = String.valueOf(program.getFileName()).contains("kubectl") ? "kustomize" : "build";
    ProcessBuilder command =
        new ProcessBuilder(program.toString(), verb, "./" + StagedFiles.ROOT)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    command.environment().clear();
    command
        .environment()
        .putAll(
            Map.of(
                "HOME",
                folder.toString(),
                "PATH",
                "",
                "GOMAXPROCS",
                "1",
                "GOMEMLIMIT",
                "" + limits.memoryBytes() * 3 / 4));
    Process process = command.start();
    long start = System.nanoTime();
    try {
      process.getOutputStream().close();
      for (boolean ended = false; !ended; ) {
        ended = process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS);
        if (Files.size(out) + Files.size(err) > budget.outputBytes) {
          return new BuildResult.Unfinished(
              "the set's output is larger than " + (limits.outputBytes() >> 20) + " MiB");
        }
        if (!ended && residentBytes(process) > limits.memoryBytes()) {
          return new BuildResult.Unfinished(
              "it needs more than " + (limits.memoryBytes() >> 20) + " MiB of memory");
        }
        if (!ended && System.nanoTime() - start > budget.nanos) {
          return new BuildResult.Unfinished(
              "it did not finish in " + limits.time().toSeconds() + " s");
        }
      }
    } finally {
      budget.nanos -= System.nanoTime() - start;
      if (process.isAlive()) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().waitFor(5, TimeUnit.SECONDS);
      }
    }
    budget.outputBytes -= Files.size(out);
    return resultOf(process.exitValue(), out, err);
  }

  private static BuildResult resultOf(int status, Path out, Path err) throws IOException {
    if (status == 0) {
      return new BuildResult.Output(new String(Files.readAllBytes(out), UTF_8));
    }
    if (status != 1) {
      return new BuildResult.Unfinished("the program ended with status " + status);
    }
    try (InputStream text = Files.newInputStream(err)) {
      return new BuildResult.Refused(new String(text.readNBytes(MAX_ERROR_BYTES), UTF_8));
    }
  }

  /** Zero where the system does not tell, as on macOS. */
  private static long residentBytes(Process process) {
    try {
      Matcher line =
          RESIDENT.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
      return line.find() ? Long.parseLong(line.group(1)) << 10 : 0;
    } catch (IOException endedOrNoProcfs) {
      return 0;
    }
  }
}
