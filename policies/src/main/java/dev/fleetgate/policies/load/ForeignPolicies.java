package dev.fleetgate.policies.load;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import java.util.Map;
import java.util.Optional;

/** Recognizes policies that no dialect runs. Ignoring one would leave a rule unenforced. */
final class ForeignPolicies {
  private static final Map<String, String> TOOLS_BY_DOMAIN =
      Map.of(
          "kubewarden.io", "Kubewarden",
          "jspolicy.com", "jsPolicy");

  private ForeignPolicies() {}

  /** For a manifest that no dialect claims. False after reporting why it cannot be a param. */
  static boolean isPlainObject(Manifest manifest) {
    Field root = manifest.root();
    ObjectType type = manifest.type();
    if (manifest.isObject()) {
      Optional<String> tool = toolOf(type.group());
      tool.ifPresent(
          name ->
              root.error(manifest + " is a policy of " + name + ", which Fleetgate cannot run"));
      return tool.isEmpty();
    } else if (!type.apiVersion().isEmpty() && root.has("spec")) {
      // A document with apiVersion and spec was meant as an object, and may be a policy.
      root.get("kind").required();
    } else {
      root.warn("not used: this is not a Kubernetes object, as it lacks apiVersion or kind");
    }
    return false;
  }

  private static Optional<String> toolOf(String group) {
    return TOOLS_BY_DOMAIN.keySet().stream()
        .filter(domain -> ("." + group).endsWith("." + domain))
        .findFirst()
        .map(TOOLS_BY_DOMAIN::get);
  }
}
