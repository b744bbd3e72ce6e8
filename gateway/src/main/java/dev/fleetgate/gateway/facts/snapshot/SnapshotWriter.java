package dev.fleetgate.gateway.facts.snapshot;

import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.WatchScope;
import dev.fleetgate.registry.snapshot.CapturedPart;
import java.io.Writer;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/**
 * Writes a snapshot as its objects arrive. What was captured comes last, so that a file which was
 * cut short claims nothing.
 */
public final class SnapshotWriter {
  private final JsonGenerator json;

  public SnapshotWriter(Writer out, String cluster, DiscoveryPages discovery) {
    json = Json.indenting(out);
    json.writeStartObject();
    json.writeStringProperty("apiVersion", SnapshotFile.TYPE.apiVersion());
    json.writeStringProperty("kind", SnapshotFile.TYPE.kind());
    json.writeNumberProperty("version", SnapshotFile.VERSION);
    json.writeStringProperty("cluster", cluster);
    json.writeObjectPropertyStart("discovery");
    discovery
        .byPath()
        .forEach(
            (path, page) -> {
              json.writeName(path);
              Json.write(page, json);
            });
    json.writeEndObject();
    json.writeArrayPropertyStart("objects");
  }

  /** The caller has taken any Secret data out. */
  public void add(Value object) {
    Json.write(object, json);
  }

  public void finish(List<CapturedPart> parts) {
    json.writeEndArray();
    json.writeName("captured");
    Json.write(ListValue.from(parts, SnapshotWriter::encode), json);
    json.writeEndObject();
    json.writeRaw('\n');
    json.close();
  }

  private static Value encode(CapturedPart part) {
    WatchScope scope = part.scope();
    MapValue encoded =
        MapValue.builder()
            .put("apiVersion", scope.kind().apiVersion())
            .put("kind", scope.kind().kind())
            .putUnlessEmpty("namespace", scope.namespace())
            .putUnlessEmpty("name", scope.name())
            .putUnlessEmpty("labelSelector", scope.labelSelector())
            .build();
    return part.exceptions().isEmpty()
        ? encoded
        : encoded.with(
            "except",
            ListValue.from(
                part.exceptions(),
                each ->
                    MapValue.builder()
                        .put("namespace", each.namespace())
                        .put("namePrefix", each.prefix())
                        .build()));
  }
}
