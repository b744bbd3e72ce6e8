package dev.fleetgate.gateway.record;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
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

    // The next file needs room too.
    long room = settings.maxBytes() - Math.min(8 << 20, settings.maxBytes() / 8);
    List<Path> revisions = revisionsWithin(room / 2);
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

  /** Deletes the oldest, so that policies that change often cannot crowd the records out. */
  private List<Path> revisionsWithin(long room) throws IOException {
    Path all = new Revisions(folder).folder();
    Map<Path, Instant> changed =
        Maps.toMap(Files.isDirectory(all) ? Disk.list(all) : List.<Path>of(), Retention::changed);
    List<Path> newestFirst = new ArrayList<>(changed.keySet());
    newestFirst.sort(
        Comparator.comparing((Path file) -> requireNonNull(changed.get(file))).reversed());
    List<Path> kept = new ArrayList<>();
    long used = 0;
    for (Path revision : newestFirst) {
      used += size(revision);
      if (used <= room || kept.isEmpty()) {
        kept.add(revision);
      } else {
        Files.deleteIfExists(revision);
      }
    }
    return kept;
  }

  /** Unlike {@link Files}, these give 0 for a file that another replica has just deleted. */
  private static long size(Path file) {
    return file.toFile().length();
  }

  private static Instant changed(Path file) {
    return Instant.ofEpochMilli(file.toFile().lastModified());
  }
}
