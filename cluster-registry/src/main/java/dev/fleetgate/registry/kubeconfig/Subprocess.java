package dev.fleetgate.registry.kubeconfig;

import dev.fleetgate.registry.support.ApiFailure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs a program for its output, within bounds of time and size. Blocks. */
public final class Subprocess {
  private static final int MAX_OUTPUT_BYTES = 1 << 20;

  /** How a program ended, and what it printed. */
  public record Ended(int status, ByteBuffer output) {}

  private Subprocess() {}

  /**
   * Standard error is dropped: it may hold credentials. The title names the program in failures.
   */
  static byte[] output(
      String title, List<String> command, Map<String, String> environment, Duration timeout) {
    Ended ended = run(title, command, environment, "", timeout);
    if (ended.status != 0) {
      throw new ApiFailure(title + " ended with status " + ended.status);
    }
    byte[] output = new byte[ended.output.remaining()];
    ended.output.get(output);
    return output;
  }

  /**
   * As {@link #output}, whatever the status. The input must be short enough for a pipe's buffer.
   */
  public static Ended run(
      String title,
      List<String> command,
      Map<String, String> environment,
      String input,
      Duration timeout) {
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().putAll(environment);
    Process process;
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new ApiFailure(title + " cannot be started; is it installed and executable?");
    }
    try {
      feed(process, input);
      byte[] output = drain(title, process, timeout);
      return new Ended(process.exitValue(), ByteBuffer.wrap(output));
    } catch (IOException e) {
      throw new ApiFailure(title + " gave output that cannot be read");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw ApiFailure.closed();
    } finally {
      List<ProcessHandle> children = process.isAlive() ? process.descendants().toList() : List.of();
      process.destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private static void feed(Process process, String input) {
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(StandardCharsets.UTF_8));
    } catch (IOException ignored) {
      // It has ended without reading, and its status tells the rest.
    }
  }

  /** Polls, because a blocking read has no timeout, and a child may keep the pipe open. */
  private static byte[] drain(String title, Process process, Duration timeout)
      throws IOException, InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    InputStream in = process.getInputStream();
    boolean ended = false;
    while (!ended) {
      ended = process.waitFor(20, TimeUnit.MILLISECONDS);
      output.writeBytes(in.readNBytes(in.available()));
      if (output.size() > MAX_OUTPUT_BYTES) {
        throw new ApiFailure(title + " printed more than 1 MiB");
      }
      if (!ended && System.nanoTime() - deadline > 0) {
        throw new ApiFailure(title + " did not end within " + timeout.toSeconds() + " s");
      }
    }
    return output.toByteArray();
  }
}
