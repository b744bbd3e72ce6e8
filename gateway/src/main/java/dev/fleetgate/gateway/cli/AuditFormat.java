package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.audit.schedule.AuditResult;
import dev.fleetgate.gateway.support.Csv;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.core.JsonGenerator;

/** The output formats of an audit. None of them holds the violations in memory. */
enum AuditFormat {
  TEXT,
  JSON,
  CSV;

  private static final List<String> COLUMNS =
      List.of(
          "cluster",
          "policy",
          "set",
          "action",
          "apiVersion",
          "kind",
          "namespace",
          "name",
          "message");

  record Section(AuditResult result, DiskSpool.Contents violations) {}

  void print(PrintWriter out, List<Section> sections) throws IOException {
    switch (this) {
      case TEXT -> new AuditText(out).print(sections);
      case JSON -> printJson(out, sections);
      case CSV -> printCsv(out, sections);
    }
    out.flush();
  }

  private static void printJson(PrintWriter out, List<Section> sections) throws IOException {
    try (JsonGenerator json = Json.indenting(out)) {
      json.writeStartObject().writeArrayPropertyStart("clusters");
      for (Section section : sections) {
        json.writeStartObject();
        section.result.describe().forEach((name, value) -> Json.write(value, json.writeName(name)));
        json.writeArrayPropertyStart("violations");
        section.violations.forEach(violation -> Json.write(violation, json));
        json.writeEndArray().writeEndObject();
      }
      json.writeEndArray().writeEndObject();
    }
    out.println();
  }

  /** What was not evaluated gets rows too, so that an empty sheet means a clean fleet. */
  private static void printCsv(PrintWriter out, List<Section> sections) throws IOException {
    out.print(String.join(",", COLUMNS) + "\r\n");
    for (Section section : sections) {
      ClusterAudit audit = section.result.audit();
      Consumer<Value> row =
          cells ->
              out.print(
                  csvRow(((MapValue) cells).with("cluster", new StringValue(audit.cluster()))));
      section.violations.forEach(row);
      for (ClusterAudit.Skipped skipped : audit.skipped()) {
        row.accept(
            MapValue.builder()
                .put("action", "skipped")
                .put("kind", skipped.resource())
                .put("message", skipped.reason())
                .build());
      }
      for (ClusterAudit.PolicyTotals totals : audit.policies()) {
        if (!totals.note().isEmpty()) {
          row.accept(
              MapValue.builder()
                  .put("policy", totals.policy().name())
                  .put("set", totals.policy().set())
                  .put("action", EnumNames.of(ClusterAudit.Coverage.NOT_AUDITABLE))
                  .put("message", totals.note())
                  .build());
        }
      }
    }
  }

  private static String csvRow(MapValue cells) {
    return Csv.row(COLUMNS.stream().map(column -> cells.at(column).text()).toList());
  }
}
