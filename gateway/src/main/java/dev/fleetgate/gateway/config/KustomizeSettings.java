package dev.fleetgate.gateway.config;

import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.StringValue;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A policy set's {@code kustomize}, which allows a build.
 *
 * @param programs names on the PATH or absolute paths, of which the first that exists is run
 */
public record KustomizeSettings(List<String> programs) {
  public static final KustomizeSettings ON_PATH =
      new KustomizeSettings(List.of("kustomize", "kubectl"));

  /** Null if no build is allowed. */
  static @Nullable KustomizeSettings read(Field field, Folder folder) {
    if (!(field.value() instanceof StringValue)) {
      return field.flag() ? ON_PATH : null;
    }
    String program = field.requiredString();
    Path path = folder.resolve(field).toAbsolutePath();
    return new KustomizeSettings(List.of(program.contains("/") ? path.toString() : program));
  }
}
