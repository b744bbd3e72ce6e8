package dev.fleetgate.policies.dialect.shared;

import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.source.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which params a binding runs with: by name, or by selector.
 *
 * @param namespace empty for the request's own
 * @param required a request is refused when none is found
 */
public record ParamRef(
    String name, @Nullable LabelSelector selector, String namespace, boolean required) {
  public static @Nullable ParamRef read(Field field) {
    if (!field.present()) {
      return null;
    }
    field.keys("name", "namespace", "selector", "parameterNotFoundAction");
    String name = field.get("name").string();
    Field selector = field.get("selector");
    if (name.isEmpty() != selector.present()) {
      field.error("needs either a name or a selector, and not both");
    }
    if (!KubernetesNames.isPathSegment(name)) {
      field.get("name").error("no object can have this name");
    }
    return new ParamRef(
        name,
        selector.present() ? LabelSelector.read(selector) : null,
        field.get("namespace").string(),
        !field.get("parameterNotFoundAction").oneOf(List.of("Allow", "Deny")).equals("Allow"));
  }
}
