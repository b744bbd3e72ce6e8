package dev.fleetgate.gateway.decisions.store;

import com.google.common.base.Stopwatch;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.value.Json;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The file that one cluster's records are being written to. No later run adds to it, so a torn line
 * is always a last one. It keeps no descriptor open, as there is one for each cluster.
 */
final class OpenSegment implements AutoCloseable {
  private final Segment segment;
  private final Stopwatch age = Stopwatch.createStarted();
  private final Set<String> storedFacts = new HashSet<>();
  private final Set<String> revisions = new HashSet<>();
  private final Set<Path> revisionFiles = new HashSet<>();
  private final List<byte[]> batch = new ArrayList<>();
  private long bytes;
  private long largestFact;

  OpenSegment(Path folder, String cluster) throws IOException {
    segment = Segment.create(folder, cluster);
  }

  /** Includes the large facts, and the records that are not yet written. */
  long size() {
    return bytes;
  }

  /** Files are kept small and short, as they are deleted and searched whole. */
  boolean shouldRotate(long maxBytes, Duration maxAge) {
    // One inventory must not fill a file by itself, or each record would get a copy.
    return bytes - largestFact >= maxBytes
        || age.elapsed().compareTo(maxAge) > 0
        || (batch.isEmpty() && !Files.exists(segment.file()));
  }

  boolean isNew(CompiledConfig compiled, List<String> sets) {
    return revisions.add(compiled.digest() + sets);
  }

  /** The files of the revisions that its records name. */
  Set<Path> revisionFiles() {
    return revisionFiles;
  }

  void storeFact(LargeFact fact) throws IOException {
    if (storedFacts.contains(fact.digest())) {
      return;
    }
    if (storedFacts.isEmpty()) {
      Disk.replace(segment.factsFile(), new byte[0]);
    }
    Map<String, LargeFact> missing = new LinkedHashMap<>();
    for (ListChunks.Chunk chunk : fact.chunks()) {
      if (!storedFacts.contains(chunk.digest())) {
        missing.put(chunk.digest(), new LargeFact(chunk.digest(), chunk.items(), List.of()));
      }
    }
    missing.put(fact.digest(), fact);
    long before = bytes;
    try (OutputStream out = append(segment.factsFile())) {
      for (LargeFact each : missing.values()) {
        byte[] line = Json.bytes(each.encode());
        out.write(line);
        out.write('\n');
        bytes += line.length;
      }
    }
    storedFacts.addAll(missing.keySet());
    largestFact = Math.max(largestFact, bytes - before);
  }

  private static OutputStream append(Path file) throws IOException {
    return new BufferedOutputStream(
        Files.newOutputStream(file, StandardOpenOption.APPEND), 64 << 10);
  }

  void add(byte[] line) {
    batch.add(line);
    bytes += line.length + 1;
  }

  int unwritten() {
    return batch.size();
  }

  void flush() throws IOException {
    try (OutputStream out = append(segment.file())) {
      for (byte[] line : batch) {
        out.write(line);
        out.write('\n');
      }
    }
    batch.clear();
  }

  /** Deletes a segment without records, since retention would never find its facts file. */
  @Override
  public void close() throws IOException {
    if (segment.file().toFile().length() == 0) {
      segment.delete();
    }
  }
}
