package dev.fleetgate.gateway.cli;

import dev.fleetgate.policies.load.CompiledManifest;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Refusal;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which of a set's policies run and which do not, by kind and by reason. */
final class PolicyCensus {
  private enum Standing {
    RUNS,
    REFUSED,
    INVALID
  }

  private record Cause(String feature, String reason) {}

  private final List<CompiledManifest> policies;

  PolicyCensus(List<CompiledManifest> policies) {
    this.policies = policies;
  }

  boolean hasRefusals() {
    return count(policies, Standing.REFUSED) > 0;
  }

  private static Standing standingOf(CompiledManifest policy) {
    if (policy.errors().isEmpty()) {
      return Standing.RUNS;
    }
    return refusalsOf(policy).findAny().isPresent() ? Standing.REFUSED : Standing.INVALID;
  }

  private static Stream<Refusal> refusalsOf(CompiledManifest policy) {
    return policy.errors().stream().map(Problem::refusal).filter(Objects::nonNull);
  }

  private static Stream<Cause> causesOf(CompiledManifest policy) {
    return refusalsOf(policy).map(each -> new Cause(each.feature(), each.reason())).distinct();
  }

  private static long count(List<CompiledManifest> some, Standing standing) {
    return some.stream().filter(policy -> standingOf(policy) == standing).count();
  }

  private Map<String, List<CompiledManifest>> byKind() {
    return policies.stream()
        .collect(Collectors.groupingBy(CompiledManifest::kind, TreeMap::new, Collectors.toList()));
  }

  /** The most frequent first. A policy counts once for each of its causes. */
  private List<Map.Entry<Cause, Long>> byCause() {
    return policies.stream()
        .flatMap(PolicyCensus::causesOf)
        .collect(Collectors.groupingBy(cause -> cause, Collectors.counting()))
        .entrySet()
        .stream()
        .sorted(
            Comparator.<Map.Entry<Cause, Long>>comparingLong(entry -> -entry.getValue())
                .thenComparing(entry -> entry.getKey().feature + entry.getKey().reason))
        .toList();
  }

  /** With {@code named}, it starts with a row for each policy. */
  List<String> lines(boolean named) {
    List<String> lines = new ArrayList<>();
    if (named) {
      append(lines, namesTable());
    }
    TextTable kinds = new TextTable("KIND", "RUN", "REFUSED", "INVALID");
    byKind().forEach((kind, some) -> addCounts(kinds, kind, some));
    addCounts(kinds, "total", policies);
    append(lines, kinds);
    if (hasRefusals()) {
      TextTable causes = new TextTable("REFUSED FOR", "POLICIES", "REASON");
      byCause()
          .forEach(
              row -> causes.add(row.getKey().feature, "" + row.getValue(), row.getKey().reason));
      append(lines, causes);
    }
    lines.add("");
    long repeated = policies.stream().filter(CompiledManifest::repeated).count();
    if (repeated > 0) {
      lines.add(
          "Repeated names: %s. Each policy is counted by itself, but a set can hold only one of a kind and name."
              .formatted(repeated));
    }
    if (!named) {
      lines.add("To see each policy's name and file, add --list or -o json.");
    }
    return lines;
  }

  private TextTable namesTable() {
    TextTable table = new TextTable("STATUS", "FEATURES", "KIND", "NAME", "FILE");
    Comparator<CompiledManifest> order =
        Comparator.comparing(PolicyCensus::standingOf)
            .thenComparing(PolicyCensus::featuresOf)
            .thenComparing(CompiledManifest::location);
    for (CompiledManifest policy : policies.stream().sorted(order).toList()) {
      table.add(
          EnumNames.of(standingOf(policy)),
          featuresOf(policy),
          policy.kind(),
          policy.name(),
          policy.location().toString());
    }
    return table;
  }

  private static String featuresOf(CompiledManifest policy) {
    List<String> features = causesOf(policy).map(Cause::feature).distinct().toList();
    return features.isEmpty() ? "-" : String.join(",", features);
  }

  private static void append(List<String> lines, TextTable table) {
    lines.add("");
    lines.addAll(table.lines());
  }

  private static void addCounts(TextTable table, String head, List<CompiledManifest> some) {
    table.add(
        head,
        "" + count(some, Standing.RUNS),
        "" + count(some, Standing.REFUSED),
        "" + count(some, Standing.INVALID));
  }

  MapValue describe() {
    return MapValue.builder()
        .put("kinds", ListValue.from(byKind().entrySet(), PolicyCensus::describeKind))
        .put("refusals", ListValue.from(byCause(), PolicyCensus::describeCause))
        .put("policies", ListValue.from(policies, PolicyCensus::describePolicy))
        .build();
  }

  private static MapValue describeKind(Map.Entry<String, List<CompiledManifest>> kind) {
    MapValue.Builder counts = MapValue.builder().put("kind", kind.getKey());
    for (Standing standing : Standing.values()) {
      counts.put(EnumNames.of(standing), count(kind.getValue(), standing));
    }
    return counts.build();
  }

  private static MapValue describeCause(Map.Entry<Cause, Long> cause) {
    return MapValue.builder()
        .put("feature", cause.getKey().feature)
        .put("reason", cause.getKey().reason)
        .put("policies", cause.getValue())
        .build();
  }

  private static MapValue describePolicy(CompiledManifest policy) {
    return MapValue.builder()
        .put("kind", policy.kind())
        .put("name", policy.name())
        .put("file", policy.location().file())
        .put("line", policy.location().line())
        .put("status", EnumNames.of(standingOf(policy)))
        .put("repeated", policy.repeated())
        .put("refusals", ListValue.from(refusalsOf(policy).toList(), PolicyCensus::describeRefusal))
        .build();
  }

  private static MapValue describeRefusal(Refusal refusal) {
    return MapValue.builder()
        .putUnlessEmpty("rule", refusal.rule())
        .put("feature", refusal.feature())
        .put("reason", refusal.reason())
        .build();
  }
}
