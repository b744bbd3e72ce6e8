package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.io.Writer;
import tools.jackson.core.JsonGenerator;

/** Writes a report as JSON, one result at a time. */
public final class ReviewJson {
  private ReviewJson() {}

  public static void write(ReviewReport report, Writer out) throws IOException {
    try (JsonGenerator json = Json.indenting(out)) {
      json.writeStartObject();
      MapValue summary =
          MapValue.EMPTY.with("policies", ListValue.from(report.byPolicy(), ReviewJson::describe));
      if (report.compared()) {
        json.writeName("clusters");
        Json.write(ListValue.from(report.clusters(), ReviewJson::describe), json);
      } else {
        ReviewReport.ClusterOutcome only = report.clusters().get(0);
        json.writeStringProperty("cluster", only.name());
        json.writeName("warnings");
        Json.write(warningsOf(only), json);
        summary = MapValue.builder().putAll(only.counts().describe()).putAll(summary).build();
      }
      json.writeArrayPropertyStart("reviews");
      // The input's objects come first, so that each is found at its position in the input.
      writeRows(report, true, json);
      writeRows(report, false, json);
      json.writeEndArray();
      json.writeName("summary");
      Json.write(summary, json);
      json.writeEndObject();
    }
    out.write('\n');
  }

  private static void writeRows(ReviewReport report, boolean ofInput, JsonGenerator json) {
    for (ReviewReport.Row row : report.rows()) {
      if (row.subject().createdFor().isEmpty() != ofInput) {
        continue;
      }
      boolean differs = row.differs();
      for (ReviewReport.Variant variant : row.variants()) {
        MapValue.Builder review = MapValue.builder().putAll(variant.result().describe());
        if (report.compared()) {
          review.put("clusters", ListValue.ofStrings(variant.clusters())).put("differs", differs);
        }
        Json.write(review.build(), json);
      }
    }
  }

  private static Value describe(ReviewReport.ClusterOutcome cluster) {
    MapValue.Builder json = MapValue.builder().put("name", cluster.name());
    if (cluster.failed()) {
      return json.put("error", cluster.error()).build();
    }
    return json.putAll(cluster.counts().describe()).put("warnings", warningsOf(cluster)).build();
  }

  private static Value warningsOf(ReviewReport.ClusterOutcome cluster) {
    return ListValue.from(cluster.warnings(), warning -> new StringValue(warning.toString()));
  }

  private static Value describe(ReviewReport.PolicyCounts counts) {
    MapValue.Builder json =
        MapValue.builder().put("set", counts.set()).put("policy", counts.policy());
    for (PolicyResult.Effect effect : PolicyResult.Effect.values()) {
      json.put(EnumNames.of(effect), counts.objects().getOrDefault(effect, 0));
    }
    return json.build();
  }
}
