package dev.fleetgate.policies.dialect.krail;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.exemption.ExemptionCondition;
import dev.fleetgate.policies.spi.exemption.ExemptionScope;
import dev.fleetgate.policies.spi.exemption.Patterns;
import dev.fleetgate.policies.spi.exemption.Workloads;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads k-rail's exemptions, with its defaults, into Fleetgate's. */
final class ExemptionFile {
  private static final String POLICIES = "exempt_policies";
  private static final List<String> KEYS =
      List.of(POLICIES, "cluster_name", "namespace", "resource_name", "username", "group");

  private ExemptionFile() {}

  /** A list in which some entry has a key that only k-rail's exemptions have. */
  static boolean recognizes(Value document) {
    return document.items().stream()
        .anyMatch(
            entry ->
                entry instanceof MapValue map
                    && (map.get(POLICIES) != null
                        || map.get("resource_name") != null
                        || map.get("cluster_name") != null
                        || (map.size() > 0 && KEYS.containsAll(map.keys()))));
  }

  static List<PolicyPart> read(Field list) {
    return list.list().stream().<PolicyPart>map(ExemptionFile::entry).toList();
  }

  /** k-rail ignores a misspelt key, and so exempts everything that the key was to rule out. */
  private static Exemption entry(Field written) {
    Field entry = written.required().keys(KEYS.toArray(String[]::new));
    for (String key : entry.strict().members().keySet()) {
      if (!KEYS.contains(key)
          && KEYS.stream()
              .anyMatch(
                  known ->
                      !entry.has(known) && (Spelling.isNear(key, known) || known.contains(key)))) {
        entry.get(key).error("unknown key" + Spelling.suggest(key, KEYS));
      }
    }
    List<String> defaulted =
        Stream.of("namespace", "resource_name", "username", "group")
            .filter(key -> KrailSettings.text(entry.get(key)).isEmpty())
            .collect(Collectors.toCollection(ArrayList::new));
    List<String> policies = entry.get(POLICIES).strings();
    if (policies.isEmpty()) {
      defaulted.add(0, POLICIES);
    }
    if (!defaulted.isEmpty()) {
      written.warn(
          "wider than it looks: it counts as '*' for the missing or empty "
              + String.join(", ", defaulted));
    }
    String name = KrailSettings.text(entry.get("resource_name"));
    if (!name.isEmpty() && !name.endsWith("*")) {
      written.get("resource_name").warn("wider than it looks: it counts as '" + name + "*'");
    }
    ExemptionScope scope =
        new ExemptionScope(
            glob(entry.get("cluster_name")),
            LabelSelector.EVERYTHING,
            glob(entry.get("namespace")),
            LabelSelector.EVERYTHING,
            Patterns.ANY,
            Patterns.of(
                List.of(name.endsWith("*") ? name : name + "*"), entry.get("resource_name")),
            ControllerName.NAMING,
            glob(entry.get("username")),
            glob(entry.get("group")),
            Workloads.NONE);
    return new Exemption(
        nameOf(entry),
        policies.isEmpty() ? Patterns.ANY : Patterns.of(policies, entry.get(POLICIES)),
        scope,
        "k-rail exemption at " + entry.location(),
        "",
        null,
        entry.location(),
        ExemptionFile::caveat,
        ExemptionCondition.NONE,
        MapValue.EMPTY);
  }

  /** None of k-rail's policies has a slash in its name. */
  private static Optional<String> caveat(Stream<String> exempted) {
    return exempted
        .filter(name -> name.contains("/"))
        .findFirst()
        .map(
            other ->
                "wider than it looks: it also lifts policies that are not k-rail's, such as "
                    + other);
  }

  private static Patterns glob(Field field) {
    String glob = KrailSettings.text(field);
    return glob.isEmpty() ? Patterns.ANY : Patterns.of(List.of(glob), field);
  }

  /**
   * Derived from the entry's content, so that its count of hits survives edits elsewhere in the
   * file.
   */
  private static String nameOf(Field entry) {
    String digest =
        Hashing.sha256().hashString(Json.text(entry.value()), UTF_8).toString().substring(0, 8);
    return "k-rail-" + digest;
  }
}
