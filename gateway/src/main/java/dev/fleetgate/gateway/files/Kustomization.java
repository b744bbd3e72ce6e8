package dev.fleetgate.gateway.files;

import dev.fleetgate.policies.source.Documents;
import dev.fleetgate.policies.source.Field;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.source.SourceFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Reads a kustomization that only lists local resources. Any other would give different objects.
 */
final class Kustomization {
  private static final Set<String> NAMES =
      Set.of("kustomization.yaml", "kustomization.yml", "Kustomization");
  private static final Set<String> HARMLESS = Set.of("apiVersion", "kind", "metadata", "resources");
  private static final String ADVICE = "; run \"kustomize build\" and use its output";

  private Kustomization() {}

  static boolean isOne(Path path) {
    return NAMES.contains(String.valueOf(path.getFileName()));
  }

  static List<Path> resources(Path path, Problems problems) {
    SourceFile file = Disk.read(path, problems);
    List<Path> resources = new ArrayList<>();
    for (Field document : file == null ? List.<Field>of() : Documents.read(file, problems)) {
      document
          .members()
          .forEach(
              (key, field) -> {
                if (field.present() && !HARMLESS.contains(key)) {
                  field.error(
                      "only a kustomization that lists local resources is followed" + ADVICE);
                }
              });
      for (Field item : document.get("resources").list()) {
        String name = item.requiredString();
        if (name.contains("://")
            || name.contains("\0")
            || !Files.exists(path.resolveSibling(name))) {
          item.error("is not a local file or folder; if it is remote" + ADVICE.replace(';', ','));
        } else if (!name.isEmpty()) {
          resources.add(path.resolveSibling(name));
        }
      }
    }
    return resources;
  }
}
