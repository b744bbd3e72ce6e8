package dev.fleetgate.policies.dialect.kyverno.image;

import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.NamedRegistries;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the registries that a policy names, which the gateway may call at private addresses. */
public final class RegistryNames {
  private static final Set<String> KEYS =
      Set.of("imageReferences", "image", "repository", "reference", "glob");
  private static final Set<String> SECTIONS =
      Set.of("verifyImages", "imageRegistry", "matchImageReferences", "attestors");
  private static final Pattern LITERAL = Pattern.compile("['\"]([^'\"\\s]++)['\"]");
  private static final Pattern LITERAL_ARGUMENT =
      Pattern.compile("(?:GetMetadata|getImageData)\\(\\s*+" + LITERAL);

  private final List<String> patterns = new ArrayList<>();

  private RegistryNames() {}

  /** The parts of a policy, and a setting with the registries that it names, if it names any. */
  public static List<PolicyPart> addedTo(List<PolicyPart> parts, Manifest policy) {
    RegistryNames names = new RegistryNames();
    names.visit("", policy.root().value().at("spec"), "");
    NamedRegistries named = NamedRegistries.in(names.patterns);
    return parts.isEmpty() || named.hosts().isEmpty()
        ? parts
        : Stream.concat(parts.stream(), Stream.of(named)).toList();
  }

  private void visit(String key, Value value, String section) {
    String within = section.isEmpty() && SECTIONS.contains(key) ? key : section;
    if (value instanceof MapValue map) {
      map.forEach((name, member) -> visit(name, member, within));
    } else if (value instanceof ListValue list) {
      list.items().forEach(item -> visit(key, item, within));
    } else if (!within.isEmpty() && KEYS.contains(key)) {
      patterns.add(value.text());
    } else if (key.equals("expression")) {
      // In a match, a literal can be a host alone, as in image(ref).registry() == 'HOST'.
      (within.equals("matchImageReferences") ? LITERAL : LITERAL_ARGUMENT)
          .matcher(value.text())
          .results()
          .forEach(literal -> patterns.add(literal.group(1) + "/"));
    }
  }
}
