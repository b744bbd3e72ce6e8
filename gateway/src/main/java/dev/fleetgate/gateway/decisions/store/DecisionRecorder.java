package dev.fleetgate.gateway.decisions.store;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.fleetgate.gateway.config.DecisionSettings;
import dev.fleetgate.gateway.evaluation.EvaluatedRequest;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.telemetry.log.DecisionLog;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.PolicyResult;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes decisions from the event loops, and writes them on threads of its own. It never waits. */
public final class DecisionRecorder implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DecisionRecorder.class);
  private static final Duration BATCH_WAIT = Duration.ofMillis(50);
  private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(5);

  /** What even an empty review costs to keep. */
  private static final int OVERHEAD = 1024;

  private final RecordCounters counters;
  private final RecordWriter recordWriter;
  private final OutputStream stdout;

  /** Bounded by parsed size. The lowest limit fits an update of the largest ConfigMap. */
  private final RecordQueue<PendingRecord> entries =
      new RecordQueue<>(partOfHeap(4, 8 << 20, 256 << 20));

  /** A separate queue, so that a stalled stdout does not delay the files. */
  private final RecordQueue<byte[]> lines = new RecordQueue<>(partOfHeap(1, 1 << 20, 16 << 20));

  private final Thread writer = Threads.create("records", this::write);
  private final Thread printer = Threads.create("stdout", this::print);
  private volatile DecisionSettings settings;

  public DecisionRecorder(
      Path stateDir, DecisionSettings settings, RecordCounters counters, OutputStream stdout) {
    this.counters = counters;
    this.recordWriter = new RecordWriter(Segment.folderIn(stateDir), counters);
    this.settings = settings;
    this.stdout = stdout;
    writer.start();
  }

  private static long partOfHeap(int percent, long min, long max) {
    return Math.max(min, Math.min(max, Runtime.getRuntime().maxMemory() * percent / 100));
  }

  public void configure(DecisionSettings changed) {
    settings = changed;
  }

  /** Call it on the request's event loop. {@code bytes} gives the parsed size of the review. */
  public void offer(
      CompiledConfig compiled, Engine engine, EvaluatedRequest evaluated, LongSupplier bytes) {
    if (shouldRecord(compiled.config().decisions(), evaluated.decision())) {
      PendingRecord entry =
          new PendingRecord(
              compiled, engine, evaluated.input(), evaluated.decision(), evaluated.facts());
      long size =
          OVERHEAD
              + bytes.getAsLong()
              + RecordSizeEstimator.of(entry.decision().results(), entry.facts());
      if (entry.decision().change() != null) {
        size += RecordSizeEstimator.of(entry.decision().change().patch());
      }
      if (!entries.offer(entry, engine.cluster(), size)) {
        counters.add(RecordCounters.WriteOutcome.QUEUE_FULL, 1);
      }
    }
  }

  private static boolean shouldRecord(DecisionSettings settings, Decision decision) {
    return switch (settings.record()) {
      case NONE -> false;
      case DENIED -> isNotable(decision);
      case ALL ->
          isNotable(decision) || ThreadLocalRandom.current().nextDouble() < settings.sample();
    };
  }

  /**
   * A patch is intended by the policy's author, so it is not notable. An auditor asks for the rest.
   */
  private static boolean isNotable(Decision decision) {
    for (PolicyResult result : decision.results()) {
      if (result.effect() != PolicyResult.Effect.MUTATE) {
        return true;
      }
    }
    return decision.verdict() != Decision.Verdict.ALLOWED || !decision.warnings().isEmpty();
  }

  private void write() {
    try {
      while (entries.awaitBatch(BATCH_WAIT)) {
        for (PendingRecord entry = entries.poll(); entry != null; entry = entries.poll()) {
          write(entry);
        }
        recordWriter.onIdle(settings);
      }
      recordWriter.close();
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private void write(PendingRecord entry) {
    try {
      byte[] line = recordWriter.add(entry, settings);
      if (settings.stdout() && line.length > 0) {
        if (printer.getState() == Thread.State.NEW) {
          printer.start();
        }
        if (!lines.offer(line, "", line.length)) {
          counters.add(RecordCounters.WriteOutcome.STDOUT_FULL, 1);
        }
      }
    } catch (RuntimeException | Error fault) {
      counters.add(RecordCounters.WriteOutcome.INTERNAL_ERROR, 1);
      LOG.atError()
          .addKeyValue(LogKeys.UID, entry.input().request().uid())
          .addKeyValue(LogKeys.FAULT, DecisionLog.origin(fault))
          .log("internal error while recording");
    }
  }

  private void print() {
    try {
      while (lines.awaitBatch(BATCH_WAIT)) {
        for (byte[] line = lines.poll(); line != null; line = lines.poll()) {
          stdout.write(line);
          stdout.write('\n');
        }
        stdout.flush();
      }
    } catch (IOException error) {
      lines.close();
      LOG.warn(
          "decision records can no longer be written to standard output: {}", Disk.cause(error));
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  /** Blocks for a few seconds at most, to write what is waiting. */
  @Override
  public void close() {
    entries.close();
    Uninterruptibles.joinUninterruptibly(writer, FLUSH_TIMEOUT);
    lines.close();
    Uninterruptibles.joinUninterruptibly(printer, FLUSH_TIMEOUT);
  }
}
