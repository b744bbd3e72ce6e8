package dev.fleetgate.gateway.support.files;

import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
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

  /** In the order in which kustomize reads them. */
  private static final List<String> LISTS = List.of("resources", "bases", "components");

  /** These describe the file, order the output, or configure steps that are refused anyway. */
  private static final Set<String> HARMLESS =
      Set.of(
          "apiVersion",
          "kind",
          "metadata",
          "sortOptions",
          "configurations",
          "crds",
          "openapi",
          "generatorOptions",
          "helmGlobals");

  /** The options of {@code buildMetadata} that only note where an object came from. */
  private static final Set<String> PROVENANCE =
      Set.of("originAnnotations", "transformerAnnotations");

  private static final Set<Value> EMPTY =
      Set.of(ListValue.EMPTY, MapValue.EMPTY, new StringValue(""));
  private static final String ADVICE = "; run \"kustomize build\" and use its output";

  private static final String NEEDS_BUILD =
      "needs a build by kustomize or kubectl; allow that with \"kustomize: true\" on the policy set,"
          + " or with check --kustomize";

  private Kustomization() {}

  static boolean isKustomization(Path path) {
    return NAMES.contains(String.valueOf(path.getFileName()));
  }

  static List<Path> resources(Path path, FileTree tree, Problems problems) {
    SourceFile file = tree.read(path, problems);
    List<Path> resources = new ArrayList<>();
    for (Field document : file == null ? List.<Field>of() : Documents.read(file, problems)) {
      document.forEachMember(
          (key, field) -> {
            if (!LISTS.contains(key) && !isHarmless(key, field)) {
              field.error(NEEDS_BUILD + ADVICE.replace(";", ", or"));
            }
          });
      for (Field item : LISTS.stream().flatMap(key -> document.get(key).list().stream()).toList()) {
        String name = item.requiredString();
        if (name.contains("://")
            || name.contains("\0")
            || isMissing(path.resolveSibling(name), tree)) {
          item.error("is not a local file or folder; if it is remote" + ADVICE.replace(';', ','));
        } else if (!name.isEmpty()) {
          resources.add(path.resolveSibling(name));
        }
      }
    }
    return resources;
  }

  private static boolean isMissing(Path resource, FileTree tree) {
    return tree.typeOf(resource) == FileTree.EntryType.MISSING && tree.obstacle(resource).isEmpty();
  }

  private static boolean isHarmless(String key, Field field) {
    return !field.present()
        || EMPTY.contains(field.value())
        || HARMLESS.contains(key)
        || (key.equals("buildMetadata") && PROVENANCE.containsAll(field.strings()));
  }
}
