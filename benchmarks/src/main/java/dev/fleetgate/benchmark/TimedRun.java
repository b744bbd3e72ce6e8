package dev.fleetgate.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A program that ran to its end, with the user and system time of its whole process. */
record TimedRun(String out, String err, double cpuSeconds) {
  private static final Duration TIMEOUT = Duration.ofMinutes(20);

  /** Linux counts CPU time in hundredths of a second. */
  private static final double TICKS_PER_SECOND = 100;

  static TimedRun of(Workspace files, List<String> command) throws IOException {
    Path out = files.write("out.json", "");
    Path err = files.write("err.txt", "");
    long before = ticksOfEndedChildren();
    Process process =
        new ProcessBuilder(command)
            .directory(files.folder().toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      process.onExit().orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    } finally {
      process.destroyForcibly();
    }
    double seconds = (ticksOfEndedChildren() - before) / TICKS_PER_SECOND;
    return new TimedRun(Files.readString(out), Files.readString(err), seconds);
  }

  /** The JSON that it printed, after any other text. */
  Value report() {
    assertThat(out).as(err).contains("{");
    return Json.parse(out.substring(out.indexOf('{')));
  }

  /** A process that has ended no longer reports its CPU time, but its parent does. */
  private static long ticksOfEndedChildren() throws IOException {
    String stat = Files.readString(Path.of("/proc/self/stat"));
    List<String> fields = List.of(stat.substring(stat.lastIndexOf(')') + 2).split(" "));
    return Long.parseLong(fields.get(13)) + Long.parseLong(fields.get(14));
  }
}
