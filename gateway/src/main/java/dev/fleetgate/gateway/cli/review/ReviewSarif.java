package dev.fleetgate.gateway.cli.review;

import static com.google.common.io.Files.simplifyPath;

import com.google.common.base.Splitter;
import com.google.common.net.UrlEscapers;
import dev.fleetgate.policies.engine.SetContact;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import tools.jackson.core.JsonGenerator;

/** Writes a report as SARIF 2.1.0, with the properties that GitHub's code scanning reads. */
public final class ReviewSarif {
  private static final String SCHEMA =
      "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

  private final ReviewReport report;
  private final String workingFolder = Path.of("").toAbsolutePath().toString();

  /** By id: clusters may hold a policy in different revisions. */
  private final Map<String, SarifFinding.Rule> rules = new TreeMap<>();

  private ReviewSarif(ReviewReport report) {
    this.report = report;
  }

  public static void write(ReviewReport report, Writer out) throws IOException {
    try (JsonGenerator json = Json.indenting(out)) {
      new ReviewSarif(report).write(json);
    }
    out.write('\n');
  }

  private void write(JsonGenerator json) {
    json.writeStartObject();
    json.writeStringProperty("$schema", SCHEMA);
    json.writeStringProperty("version", "2.1.0");
    json.writeArrayPropertyStart("runs");
    json.writeStartObject();
    json.writeArrayPropertyStart("results");
    report.rows().forEach(row -> results(row).forEach(result -> Json.write(result, json)));
    json.writeEndArray();
    json.writeName("tool");
    Json.write(MapValue.EMPTY.with("driver", driver()), json);
    json.writeName("invocations");
    Json.write(ListValue.of(invocation()), json);
    json.writeEndObject();
    json.writeEndArray();
    json.writeEndObject();
  }

  private List<Value> results(ReviewReport.Row row) {
    Map<SarifFinding, Set<String>> clusters = new LinkedHashMap<>();
    for (ReviewReport.Variant variant : row.variants()) {
      for (SarifFinding finding : SarifFinding.of(variant.result().answer())) {
        rules.putIfAbsent(finding.rule().id(), finding.rule());
        clusters.computeIfAbsent(finding, unused -> new TreeSet<>()).addAll(variant.clusters());
      }
    }
    return clusters.entrySet().stream()
        .map(each -> result(row.subject(), each.getKey(), List.copyOf(each.getValue())))
        .toList();
  }

  private Value result(ReviewResult.Subject subject, SarifFinding finding, List<String> clusters) {
    String where = report.compared() ? " in " + report.nameOf(clusters) : "";
    MapValue logical =
        MapValue.builder()
            .put("name", subject.name())
            .put("fullyQualifiedName", subject.toString())
            .put("kind", "resource")
            .build();
    MapValue location =
        location(subject.location()).with("logicalLocations", ListValue.of(logical));
    return MapValue.builder()
        .put("ruleId", finding.rule().id())
        .put("level", finding.level())
        .put("message", message(subject + where + ": " + finding.message()))
        .put("locations", ListValue.of(location))
        .put("properties", MapValue.EMPTY.with("clusters", ListValue.ofStrings(clusters)))
        .build();
  }

  private Value driver() {
    String version = ReviewSarif.class.getPackage().getImplementationVersion();
    return MapValue.builder()
        .put("name", "Fleetgate")
        .putUnlessEmpty("version", Objects.toString(version, ""))
        .put("rules", ListValue.from(rules.values(), ReviewSarif::describe))
        .build();
  }

  private static Value describe(SarifFinding.Rule rule) {
    String full =
        rule.title() + (rule.definedAt() == null ? "." : ", defined at " + rule.definedAt() + ".");
    SetContact contact = rule.contact();
    String help =
        full
            + " Run fleetgate review --explain to see why it objects."
            + (contact.owner().isEmpty() ? "" : "\nOwner: " + contact.owner())
            + (contact.helpUrl().isEmpty() ? "" : "\nHelp: " + contact.helpUrl());
    return MapValue.builder()
        .put("id", rule.id())
        .put("shortDescription", message(rule.title()))
        .put("fullDescription", message(full))
        .put("help", message(help))
        .putUnlessEmpty("helpUri", contact.helpUrl())
        .put("properties", MapValue.builder().putUnlessEmpty("owner", contact.owner()).build())
        .build();
  }

  private Value invocation() {
    List<Value> notifications = new ArrayList<>();
    for (ReviewReport.ClusterOutcome cluster : report.clusters()) {
      if (cluster.failed()) {
        notifications.add(notification("error", cluster.error()));
      }
      cluster
          .warnings()
          .forEach(each -> notifications.add(notification("warning", each.toString())));
    }
    return MapValue.builder()
        .put("executionSuccessful", !report.undecided())
        .put("toolExecutionNotifications", ListValue.copyOf(new LinkedHashSet<>(notifications)))
        .build();
  }

  private static Value notification(String level, String text) {
    return MapValue.builder().put("level", level).put("message", message(text)).build();
  }

  /** In SARIF, braces mark a placeholder, and brackets before a parenthesis a link. */
  private static Value message(String text) {
    String plain = text.replace("{", "{{").replace("}", "}}");
    if (plain.contains("](")) {
      plain = plain.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]");
    }
    return MapValue.builder().put("text", plain).build();
  }

  private MapValue location(Location location) {
    MapValue physical =
        MapValue.builder()
            .put("artifactLocation", MapValue.builder().put("uri", uri(location.file())).build())
            .put(
                "region", MapValue.builder().put("startLine", Math.max(1, location.line())).build())
            .build();
    return MapValue.EMPTY.with("physicalLocation", physical);
  }

  /** Relative to the working folder, which in a pipeline is the root of the repository. */
  private String uri(String file) {
    // Not through Path, which refuses a name that the platform's encoding lacks.
    String path = simplifyPath(file);
    String inFolder = workingFolder.endsWith("/") ? workingFolder : workingFolder + "/";
    String shortest = path.startsWith(inFolder) ? path.substring(inFolder.length()) : path;
    String escaped =
        Splitter.on('/')
            .splitToStream(shortest)
            .map(UrlEscapers.urlPathSegmentEscaper()::escape)
            .collect(Collectors.joining("/"));
    // A colon in the first segment would be read as the end of a scheme.
    return escaped.startsWith("/") ? "file://" + escaped : escaped.replace(":", "%3A");
  }
}
