package dev.fleetgate.policies.model.match;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.patch.BuiltInSchemas;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the resources of Kubernetes' own kinds, whose plurals are regular. */
public final class BuiltInPlurals {
  private BuiltInPlurals() {}

  /** Empty if only a cluster could tell. */
  public static Optional<String> of(String group, String kind) {
    BuiltInSchemas schemas = BuiltInSchemas.load();
    // A custom resource's group has a dot.
    boolean builtInGroup =
        !group.equals(MatchRule.ANY) && (!group.contains(".") || schemas.hasGroup(group));
    boolean known =
        !kind.equals(MatchRule.ANY)
            && builtInGroup
            && (!group.contains(".") || schemas.find(ObjectType.of(group, "v1", kind)).isPresent());
    return known && kind.matches("[A-Za-z0-9]+") ? Optional.of(plural(kind)) : Optional.empty();
  }

  /** The resource of a kind that Kubernetes stores or answers, whatever its group. */
  public static Optional<String> ofKind(String kind) {
    String plural = plural(kind);
    return Table.BY_PLURAL.get(plural).stream().anyMatch(type -> type.kind().equals(kind))
        ? Optional.of(plural)
        : Optional.empty();
  }

  /** The built-in type at a resource, whose group and version may be a star. */
  public static Optional<ObjectType> typeOf(ApiResource resource) {
    for (ObjectType type : Table.BY_PLURAL.get(resource.resource())) {
      if ((resource.group().equals(MatchRule.ANY) || resource.group().equals(type.group()))
          && (resource.version().equals(MatchRule.ANY)
              || resource.version().equals(type.version()))) {
        return Optional.of(type);
      }
    }
    return Optional.empty();
  }

  /** One rule for each group, in which the resources of the rule's kinds replace a star. */
  public static Stream<MatchRule> resolve(MatchRule rule) {
    return rule.groups().stream()
        .distinct()
        .map(
            group ->
                new MatchRule(
                    rule.operations(),
                    List.of(group),
                    rule.versions(),
                    rule.resources().stream()
                        .flatMap(path -> paths(ResourceRule.Path.parse(path), group, rule.kinds()))
                        .distinct()
                        .toList(),
                    rule.kinds(),
                    rule.scope()));
  }

  private static Stream<String> paths(ResourceRule.Path path, String group, List<String> kinds) {
    List<String> plurals = kinds.stream().flatMap(kind -> of(group, kind).stream()).toList();
    return path.resource().equals(MatchRule.ANY) && plurals.size() == kinds.size()
        ? plurals.stream().map(each -> new ResourceRule.Path(each, path.subResource()).toString())
        : Stream.of(path.toString());
  }

  private static String plural(String kind) {
    String name = kind.toLowerCase(Locale.ROOT);
    if (name.equals("endpoints")) {
      return name;
    }
    return name.endsWith("s") ? name + "es" : name.replaceFirst("y$", "ie") + "s";
  }

  private static final class Table {
    /** These are sent to subresources, and have no resource of their own. */
    private static final Set<String> WITHOUT_RESOURCE = Set.of("Eviction", "Scale", "TokenRequest");

    static final ImmutableListMultimap<String, ObjectType> BY_PLURAL =
        Multimaps.index(
            BuiltInSchemas.load().types().stream()
                .filter(type -> !WITHOUT_RESOURCE.contains(type.kind()))
                .sorted(Comparator.comparing(ObjectType::toString))
                .toList(),
            type -> plural(type.kind()));
  }
}
