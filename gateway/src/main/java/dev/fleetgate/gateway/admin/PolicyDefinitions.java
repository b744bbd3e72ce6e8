package dev.fleetgate.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.primitives.Bytes;
import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import dev.fleetgate.gateway.policyset.ClusterLinker;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Adds to an explanation the manifests of the policies that acted, as they were written then. It
 * goes by the places that the explanation names, so it works for every dialect. For one thread.
 */
final class PolicyDefinitions {
  private static final int MAX_LENGTH = 64 << 10;
  private static final int MAX_TOTAL_LENGTH = 1 << 20;

  /** Their data is not a policy's own, and may be secret. */
  private static final Set<String> DATA_KINDS = Set.of("Secret", "ConfigMap");

  private record ParsedFile(List<String> lines, List<Manifest> manifests) {}

  private final ClusterLinker linker;
  private final Map<SourceFile, ParsedFile> parsed = new HashMap<>();
  private int left = MAX_TOTAL_LENGTH;

  PolicyDefinitions(ClusterLinker linker) {
    this.linker = linker;
  }

  MapValue addTo(MapValue explanation) {
    return explanation.with(
        "policies",
        ListValue.from(
            explanation.at("policies").items(), policy -> addToPolicy((MapValue) policy)));
  }

  private MapValue addToPolicy(MapValue policy) {
    SetVersion set = linker.versionOf(policy.at("set").text());
    if (set == null
        || left <= 0
        || !DecisionRecord.GRAVEST_FIRST.contains(policy.at("outcome").text())) {
      return policy;
    }
    List<SourceFile> files = set.bundle().files();
    Stream<Location> places =
        Stream.concat(
                policy.at("findings").items().stream().map(finding -> finding.at("check")),
                Stream.of(policy.at("location")))
            .map(
                place ->
                    new Location(
                        place.at("file").text(), (int) ReplicaReports.number(place.at("line"))));
    // A result that could not be retraced names only a constraint, and not its template.
    boolean untraced = policy.at("checks").isNull() && !policy.at("why").isNull();
    List<MapValue> definitions =
        Stream.concat(
                places, untraced ? namesakes(files, policy.at("policy").text()) : Stream.empty())
            .distinct()
            .flatMap(
                place ->
                    files.stream()
                        .filter(file -> file.name().equals(place.file()))
                        .flatMap(file -> definitionAt(file, place.line()).stream()))
            .distinct()
            .toList();
    definitions.forEach(definition -> left -= definition.at("text").text().length());
    return definitions.isEmpty()
        ? policy
        : policy.with("definitions", ListValue.copyOf(definitions));
  }

  /** The manifests that are named like the first half of {@code Kind/constraint}. */
  private Stream<Location> namesakes(List<SourceFile> files, String policy) {
    String name = Ascii.toLowerCase(policy.substring(0, Math.max(0, policy.indexOf('/'))));
    return files.stream()
        .filter(file -> !name.isEmpty() && Bytes.indexOf(file.content(), name.getBytes(UTF_8)) >= 0)
        .flatMap(file -> parsed.computeIfAbsent(file, PolicyDefinitions::parse).manifests.stream())
        .filter(manifest -> manifest.name().equals(name))
        .map(Manifest::location);
  }

  /** Empty if the line is not that of one Kubernetes object, as in a file of Helm values. */
  private Optional<MapValue> definitionAt(SourceFile source, long line) {
    ParsedFile file = parsed.computeIfAbsent(source, PolicyDefinitions::parse);
    NavigableMap<Long, List<Manifest>> byLine =
        file.manifests.stream()
            .collect(
                Collectors.groupingBy(
                    each -> (long) each.location().line(), TreeMap::new, Collectors.toList()));
    Map.Entry<Long, List<Manifest>> found = byLine.floorEntry(line);
    if (found == null || found.getValue().size() > 1 || !isPolicy(found.getValue().get(0))) {
      return Optional.empty();
    }
    Manifest manifest = found.getValue().get(0);
    MapValue.Builder definition =
        MapValue.builder().put("name", manifest.toString()).put("file", source.name());
    // An object can end on the line on which the next begins, so lines are not safe beside data.
    if (source.blanked()
        || file.lines.isEmpty()
        || !file.manifests.stream().allMatch(PolicyDefinitions::isPolicy)) {
      return Optional.of(
          definition
              .put("text", Texts.cut(Json.indented(manifest.root().value()), MAX_LENGTH))
              .build());
    }
    long first = found.getKey();
    Long next = byLine.higherKey(first);
    String text =
        file.lines.stream()
            .limit(next == null ? Long.MAX_VALUE : next - 1)
            .skip(first - 1)
            .takeWhile(each -> !each.stripTrailing().equals("---"))
            .collect(Collectors.joining("\n"));
    return Optional.of(
        definition
            .put("line", first)
            .put("text", Texts.cut(text.stripTrailing(), MAX_LENGTH))
            .build());
  }

  private static boolean isPolicy(Manifest manifest) {
    return manifest.isObject() && !DATA_KINDS.contains(manifest.type().kind());
  }

  /** A file that is not in UTF-8 gets no lines. */
  private static ParsedFile parse(SourceFile file) {
    String text = new String(file.content(), UTF_8);
    return new ParsedFile(
        text.indexOf(0) >= 0 ? List.of() : text.lines().toList(),
        Manifest.readAll(file, new Problems()));
  }
}
