package dev.fleetgate.gateway.record;

import dev.fleetgate.gateway.definition.Definition;
import dev.fleetgate.gateway.definition.LastGood;
import dev.fleetgate.policies.source.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The policies behind the records, so that one can be explained after they have changed. */
public record Revisions(Path decisions) {
  Path folder() {
    return decisions.resolve("revisions");
  }

  private Path file(String digest) {
    return folder().resolve(digest + ".json");
  }

  /** Its time of change is that of the newest file of records that needs it. */
  void keep(Definition definition) throws IOException {
    Path file = file(definition.digest());
    if (Files.exists(file)) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
    } else {
      LastGood.at(file).save(definition.sources());
    }
  }

  /** Compiles it. Null if it is not kept, or after reporting why it cannot be used. */
  public @Nullable Definition load(String digest, Path configFile, Problems problems) {
    return digest.matches("[0-9a-f]{1,64}")
        ? LastGood.at(file(digest)).load(configFile, problems)
        : null;
  }
}
