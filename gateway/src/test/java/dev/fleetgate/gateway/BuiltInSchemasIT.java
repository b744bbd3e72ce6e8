package dev.fleetgate.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.patch.BuiltInSchemas;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.ControlPlane;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * Holds the table of built-in schemas against a real API server. To renew the table, run this test
 * with the new kube-apiserver in {@code KUBE_BIN}, and copy {@code
 * gateway/target/built-in-schemas.txt} into {@code
 * policies/src/main/resources/dev/fleetgate/policies/model/patch}.
 */
class BuiltInSchemasIT {
  private static final String TABLE = "built-in-schemas.txt";

  private final Map<String, Value> published = new HashMap<>();
  private final Map<String, String> structs = new TreeMap<>();

  @Test
  void theTableIsWhatAnApiServerPublishesWithEverythingOn() throws IOException {
    readOpenApi();
    published.keySet().stream().filter(this::isKind).forEach(this::named);
    String bundled;
    try (InputStream table = BuiltInSchemas.class.getResourceAsStream(TABLE)) {
      bundled = new String(Objects.requireNonNull(table).readAllBytes(), UTF_8);
    }
    String head =
        bundled.lines().takeWhile(line -> line.startsWith("#")).collect(Collectors.joining("\n"));
    Path renewed = Path.of("target", TABLE);
    Files.writeString(renewed, head + "\n" + String.join("", structs.values()));
    assertThat(renewed).usingCharset(UTF_8).hasContent(bundled);
  }

  private void readOpenApi() {
    try (ControlPlane everything =
        ControlPlane.start(
            "--feature-gates=AllAlpha=true,AllBeta=true", "--runtime-config=api/all=true")) {
      List<String> paths = new ArrayList<>(List.of("api/v1"));
      everything
          .get("/apis")
          .json()
          .findValues("groupVersion")
          .forEach(version -> paths.add("apis/" + version.asString()));
      for (String path : Set.copyOf(paths)) {
        Value document = Json.parse(everything.get("/openapi/v3/" + path).orFail().body());
        ((MapValue) document.at("components").at("schemas")).forEach(published::put);
      }
    }
  }

  /** Lists, options and watch events are never admitted. */
  private boolean isKind(String name) {
    return !schema(name).at("x-kubernetes-group-version-kind").isNull()
        && !name.contains(".meta.v1.")
        && !name.endsWith("List");
  }

  private Value schema(String name) {
    return Objects.requireNonNull(published.get(name), name);
  }

  /** The API server merges a Quantity and a RawExtension by rules that it does not publish. */
  private String named(String name) {
    if (name.endsWith(".Quantity")) {
      return "quantity";
    }
    if (name.endsWith(".RawExtension")) {
      return "raw";
    }
    if (!(schema(name).at("properties") instanceof MapValue properties)) {
      return type(schema(name));
    }
    String shortName = name.replaceFirst(".*\\.(\\w+\\.\\w+\\.\\w+)$", "$1");
    // Claimed before its fields are read, since a struct may contain itself.
    if (structs.putIfAbsent(shortName, "") == null) {
      Map<String, String> fields = new TreeMap<>();
      properties.forEach((field, of) -> fields.put(field, " " + field + " " + type(of) + "\n"));
      structs.put(shortName, shortName + traits(name) + "\n" + String.join("", fields.values()));
    }
    return shortName;
  }

  private String traits(String name) {
    Value schema = schema(name);
    String atomic = schema.at("x-kubernetes-map-type").text().equals("atomic") ? " atomic" : "";
    if (!isKind(name)) {
      return atomic;
    }
    List<Value> kinds = schema.at("x-kubernetes-group-version-kind").items();
    assertThat(kinds).as(name).hasSize(1);
    Value kind = kinds.get(0);
    ObjectType type =
        ObjectType.of(kind.at("group").text(), kind.at("version").text(), kind.at("kind").text());
    return atomic + " kind " + type.apiVersion() + " " + type.kind();
  }

  private String type(Value schema) {
    String mapType = schema.at("x-kubernetes-map-type").text();
    String prefix = mapType.isEmpty() ? "" : mapType + " ";
    if (!reference(schema).isEmpty()) {
      return prefix + named(reference(schema));
    }
    return switch (schema.at("type").text()) {
      case "object" -> prefix + "map " + type(schema.at("additionalProperties"));
      case "array" -> listType(schema) + " " + type(schema.at("items"));
      case "string" ->
          Set.of("", "byte").contains(schema.at("format").text()) ? "string" : "scalar";
      case "integer", "number" -> "number";
      case "boolean" -> "boolean";
      case "" -> "any";
      default -> throw new AssertionError("a type that the table cannot hold: " + schema);
    };
  }

  private String listType(Value list) {
    return switch (list.at("x-kubernetes-list-type").text()) {
      case "set" -> "set";
      case "map" -> {
        Value fields = schema(reference(list.at("items"))).at("properties");
        MapValue.Builder defaults = MapValue.builder();
        for (Value key : list.at("x-kubernetes-list-map-keys").items()) {
          defaults.put(key.text(), fields.at(key.text()).at("default"));
        }
        yield "keyed " + Json.text(defaults.build());
      }
      case "atomic" -> "list";
      default -> {
        // Without a list type, the API server would merge by the patch strategy.
        assertThat(list.at("x-kubernetes-patch-strategy").text()).doesNotContain("merge");
        yield "list";
      }
    };
  }

  private static String reference(Value schema) {
    List<Value> wrapped = schema.at("allOf").items();
    String target = (wrapped.isEmpty() ? schema : wrapped.get(0)).at("$ref").text();
    return target.substring(target.lastIndexOf('/') + 1);
  }
}
