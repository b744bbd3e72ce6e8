package dev.fleetgate.gateway.record;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.config.DecisionSettings;
import dev.fleetgate.gateway.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Deletes the oldest records, until what is left is within the limits. */
record Retention(Path folder, DecisionSettings settings) {
  void apply(@Nullable Path open) throws IOException {
    List<Segment> newestFirst = new ArrayList<>(Segment.in(folder));
    Map<Segment, Instant> changed = new HashMap<>();
    newestFirst.forEach(segment -> changed.put(segment, changed(segment.file())));
    newestFirst.sort(
        Comparator.comparing((Segment segment) -> requireNonNull(changed.get(segment))).reversed());
    Path kept = new Revisions(folder).folder();
    List<Path> revisions = Files.isDirectory(kept) ? Disk.list(kept) : List.of();
    // The next file needs room too.
    long room = settings.maxBytes() - Math.min(8 << 20, settings.maxBytes() / 8);
    Instant expired = Instant.now().minus(settings.maxAge());
    long used = revisions.stream().mapToLong(Retention::size).sum();
    Instant oldest = Instant.now();
    for (Segment segment : newestFirst) {
      used += size(segment.file()) + size(segment.shelfFile());
      Instant written = requireNonNull(changed.get(segment));
      if (!segment.file().equals(open) && (used > room || written.isBefore(expired))) {
        Files.deleteIfExists(segment.shelfFile());
        Files.deleteIfExists(segment.file());
      } else {
        oldest = written;
      }
    }
    // A file takes records for at most this long after it has touched its revisions.
    Instant unused = oldest.minus(settings.maxAge().dividedBy(12)).minusSeconds(1);
    for (Path revision : revisions) {
      if (changed(revision).isBefore(unused)) {
        Files.deleteIfExists(revision);
      }
    }
  }

  /** Unlike {@link Files}, these give 0 for a file that another replica has just deleted. */
  private static long size(Path file) {
    return file.toFile().length();
  }

  private static Instant changed(Path file) {
    return Instant.ofEpochMilli(file.toFile().lastModified());
  }
}
