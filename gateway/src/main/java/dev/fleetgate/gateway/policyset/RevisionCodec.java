package dev.fleetgate.gateway.policyset;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Turns a revision's files into one text and back. The text has no values of Secrets. */
public final class RevisionCodec {
  private RevisionCodec() {}

  public static String encode(SetVersion version) {
    return Json.text(StoredFile.all(version.bundle()));
  }

  /** Null after reporting why it cannot be used. */
  public static @Nullable SetVersion decode(
      String text,
      String digest,
      String commit,
      PolicySetConfig set,
      ClusterLinker latest,
      Problems problems) {
    Path path = requireNonNull(set.path());
    SetVersion present = latest.versionOf(set.name());
    List<SourceFile> files = new ArrayList<>();
    try {
      for (Value file : Json.parse(text).items()) {
        files.add(StoredFile.read(file, present == null ? List.of() : present.bundle().files()));
      }
    } catch (JacksonException | IllegalArgumentException damaged) {
      problems.error(Location.of(path), "the stored revision " + digest + " is damaged");
      return null;
    }
    SetVersion version =
        latest
            .cache()
            .compile(
                path,
                new Bundle(digest, commit, ClusterLinker.isTenant(set), files),
                new Problems());
    problems.addAll(version.errors());
    return version.isUsable() ? version : null;
  }
}
