package dev.fleetgate.gateway.facts.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.engine.sensitive.Placeholders;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.model.value.ValueInterner;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.Decoder;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.WatchScope;
import dev.fleetgate.registry.snapshot.CapturedCluster;
import dev.fleetgate.registry.snapshot.CapturedPart;
import dev.fleetgate.registry.snapshot.ServedResources;
import dev.fleetgate.registry.snapshot.SnapshotCluster;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * What a {@link SnapshotWriter} wrote.
 *
 * @param objects reading a value that was withheld from one throws, so no verdict can rest on it
 */
public record SnapshotFile(
    Location location,
    String cluster,
    DiscoveryPages discovery,
    List<Value> objects,
    List<CapturedPart> parts) {
  public static final ObjectType TYPE = new ObjectType("fleetgate.dev/v1", "ClusterSnapshot");

  static final int VERSION = 1;

  private static final long MAX_BYTES = 1L << 30;
  private static final long MAX_SHARED_BYTES = 64 << 20;
  private static final int START_BYTES = 200;
  private static final Pattern START =
      Pattern.compile(
          "\\W*\"apiVersion\":\\s*\"%s\",\\s*\"kind\":\\s*\"%s\""
              .formatted(Pattern.quote(TYPE.apiVersion()), TYPE.kind()));

  /** Whether it is such a file in the form in which it was written, which can be streamed. */
  public static boolean isAt(Path path) {
    if (!Files.isRegularFile(path)) {
      return false;
    }
    try (InputStream in = Files.newInputStream(path)) {
      return START.matcher(new String(in.readNBytes(START_BYTES), UTF_8)).lookingAt();
    } catch (IOException reportedWhenRead) {
      return false;
    }
  }

  /** Null after reporting an error. */
  public static @Nullable SnapshotFile read(Path path, Problems problems) {
    Location location = Location.of(path);
    try (InputStream in = Files.newInputStream(path)) {
      if (Files.size(path) <= MAX_BYTES) {
        return read(Json.parser(in), location, problems);
      }
      problems.error(location, "is larger than 1 GiB; take it with --without-existing");
    } catch (IOException error) {
      problems.error(location, "cannot be read: " + Disk.cause(error));
    }
    return null;
  }

  /** For one that lies in a folder, or that a tool has rewritten. Null after reporting an error. */
  public static @Nullable SnapshotFile read(Manifest manifest, Problems problems) {
    return read(Json.parser(Json.text(manifest.root().value())), manifest.location(), problems);
  }

  private static @Nullable SnapshotFile read(
      JsonParser parser, Location location, Problems problems) {
    MapValue.Builder members = MapValue.builder();
    List<Value> objects = null;
    try (parser) {
      parser.nextToken();
      for (String key = parser.nextName(); key != null; key = parser.nextName()) {
        if (parser.nextToken() == JsonToken.START_ARRAY && key.equals("objects")) {
          objects = readObjects(parser);
        } else {
          members.put(key, Json.read(parser));
        }
      }
      if (parser.nextToken() != null) {
        problems.error(location, "more follows the snapshot; keep each in a file of its own");
        return null;
      }
    } catch (JacksonException error) {
      problems.error(location, "is damaged or cut short: " + Json.cause(error));
      return null;
    }
    MapValue head = members.build();
    if (!head.at("version").equals(IntValue.of(VERSION))) {
      problems.error(
          location,
          "is not a snapshot of version %d; a newer Fleetgate may have written it"
              .formatted(VERSION));
    } else if (objects != null
        && head.at("discovery") instanceof MapValue pages
        && head.at("captured") instanceof ListValue parts) {
      Map<String, Value> byPath = new HashMap<>();
      pages.forEach(byPath::put);
      return new SnapshotFile(
          location,
          head.at("cluster").text(),
          new DiscoveryPages(byPath),
          objects,
          parts.items().stream().map(SnapshotFile::part).toList());
    } else {
      problems.error(location, "is damaged: it needs discovery, objects and captured");
    }
    return null;
  }

  private static List<Value> readObjects(JsonParser parser) {
    ValueInterner interner = new ValueInterner();
    List<Value> objects = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      Value object = interner.intern(Json.read(parser), MAX_SHARED_BYTES).value();
      objects.add(Placeholders.unreadable(object, ObjectType.of(object).equals(ObjectType.SECRET)));
    }
    return objects;
  }

  private static CapturedPart part(Value part) {
    return new CapturedPart(
        new WatchScope(
            new GroupVersionKind(part.at("apiVersion").text(), part.at("kind").text()),
            part.at("namespace").text(),
            part.at("name").text(),
            part.at("labelSelector").text()),
        part.at("except").items().stream()
            .map(
                each ->
                    new CapturedPart.NamePrefix(
                        each.at("namespace").text(), each.at("namePrefix").text()))
            .toList());
  }

  /**
   * The cluster, with the objects and custom kinds of hand-written files, which take precedence.
   */
  public Cluster<Value> toCluster(
      List<Value> written, List<ResourceEndpoint> defined, Decoder<Value> decoder) {
    ServedResources served = discovery.served();
    return new CapturedCluster<>(
        new SnapshotCluster<>(
            Stream.concat(objects.stream(), written.stream()).toList(),
            Stream.concat(served.all().values().stream(), defined.stream()).toList(),
            decoder),
        served,
        Map.copyOf(Maps.transformValues(discovery.byPath(), Json::bytes)),
        parts);
  }
}
