package dev.fleetgate.gateway.decisions.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;

/** One file of records, which may still be growing, and the file of large facts beside it. */
public record Segment(Path file) {
  static final String SUFFIX = ".jsonl";

  private static final Pattern OWNER = Pattern.compile("-c([0-9a-f]{16})-");
  private static final DateTimeFormatter NAME_TIMESTAMP =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** The name is unique among replicas that share the folder, and only this user may read it. */
  static Segment create(Path folder, String cluster) throws IOException {
    String owner = Hashing.sha256().hashString(cluster, UTF_8).toString().substring(0, 16);
    String prefix = NAME_TIMESTAMP.format(Instant.now()) + "-c" + owner + "-";
    return new Segment(Files.createTempFile(Files.createDirectories(folder), prefix, SUFFIX));
  }

  /** A hash of the name of its records' cluster; empty if it may hold any cluster's. */
  String owner() {
    Matcher owner = OWNER.matcher(file.getFileName().toString());
    return owner.find() ? owner.group(1) : "";
  }

  public static Path folderIn(Path stateDir) {
    return stateDir.resolve("decisions");
  }

  /** In the order in which they were begun; none if the folder does not exist. */
  public static List<Segment> in(Path folder) throws IOException {
    return Files.isDirectory(folder)
        ? Disk.list(folder).stream()
            .filter(file -> file.toString().endsWith(SUFFIX))
            .map(Segment::new)
            .toList()
        : List.of();
  }

  Path factsFile() {
    return file.resolveSibling(file.getFileName().toString().replace(SUFFIX, ".facts"));
  }

  void delete() throws IOException {
    Files.deleteIfExists(factsFile());
    Files.deleteIfExists(file);
  }

  /** Without a last line that is torn or still being written; none if the file has just expired. */
  public List<byte[]> lines() throws IOException {
    return linesOf(file);
  }

  static List<byte[]> linesOf(Path path) throws IOException {
    byte[] content;
    try {
      content = Files.readAllBytes(path);
    } catch (NoSuchFileException expired) {
      return List.of();
    }
    List<byte[]> lines = new ArrayList<>();
    for (int start = 0, end = 0; end < content.length; end++) {
      if (content[end] == '\n') {
        lines.add(Arrays.copyOfRange(content, start, end));
        start = end + 1;
      }
    }
    return lines;
  }

  /**
   * Empty for a damaged line. Throws if it is of a later format, which must not pass for damage.
   */
  public Optional<DecisionRecord> parse(byte[] line) throws IOException {
    if (!(parseOrNull(line) instanceof MapValue json)
        || !(json.at("version") instanceof IntValue version)) {
      return Optional.empty();
    }
    if (version.value() != DecisionRecord.VERSION) {
      throw new IOException(
          "%s has format version %s, but this Fleetgate reads version %s"
              .formatted(file, version.value(), DecisionRecord.VERSION));
    }
    return Optional.of(new DecisionRecord(json, new FactsFile(factsFile())::read));
  }

  static Value parseOrNull(byte[] line) {
    try {
      return Json.parse(line);
    } catch (JacksonException damaged) {
      return NullValue.NULL;
    }
  }
}
