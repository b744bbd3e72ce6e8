package dev.fleetgate.gateway.facts.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.fleetgate.policies.engine.sensitive.Placeholders;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.model.value.WithheldException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;

/**
 * Keeps a ConfigMap's values and literal {@code env} values out of a snapshot, since people put
 * credentials there. A digest of each stays, which tells whether a manifest changes it.
 */
public final class ValueDigests {
  /** The member of an object that holds its digests, by the path of each value. */
  private static final String DIGESTS = "valueDigests";

  private static final int DIGEST_LENGTH = 16;
  private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
  private static final ObjectType CONFIG_MAP = new ObjectType("v1", "ConfigMap");
  private static final Pattern DATA = Pattern.compile("/(data|binaryData)/.*");
  private static final Pattern ENV = Pattern.compile(".*/env/\\d+/value");

  private interface Replacement {
    Value of(String path, MapValue holder, String key);
  }

  private ValueDigests() {}

  /** The object as a snapshot holds it. */
  public static MapValue withhold(MapValue object) {
    MapValue.Builder digests = MapValue.builder();
    MapValue withheld =
        replace(
            object,
            (path, holder, key) -> {
              Value value = holder.at(key);
              if (!value.equals(Placeholders.PLACEHOLDER)) {
                digests.put(path, digest(object, value));
              }
              return Placeholders.PLACEHOLDER;
            });
    MapValue all = digests.build();
    return withoutRecordedValues(all.size() == 0 ? withheld : withheld.with(DIGESTS, all));
  }

  /** Of kubectl's copy of the previous manifest, a merge needs only the fields. */
  private static MapValue withoutRecordedValues(MapValue object) {
    if (object.at("metadata") instanceof MapValue metadata
        && metadata.at("annotations") instanceof MapValue annotations
        && annotations.at(LAST_APPLIED) instanceof StringValue json
        && !json.equals(Placeholders.PLACEHOLDER)) {
      Value fields = new StringValue(blanked(json.value()));
      return object.with(
          "metadata", metadata.with("annotations", annotations.with(LAST_APPLIED, fields)));
    }
    return object;
  }

  private static String blanked(String json) {
    try {
      return Json.parse(json) instanceof MapValue manifest
          ? Json.text(replace(manifest, (path, holder, key) -> new StringValue("")))
          : "";
    } catch (JacksonException notJson) {
      return "";
    }
  }

  /**
   * A snapshot's object with each such value that the manifest has too, and a stand-in for each
   * other one. It is returned as it is if the snapshot withholds more of it than these.
   */
  public static MapValue restore(MapValue stored, MapValue manifest) {
    if (!(stored.at(DIGESTS) instanceof MapValue digests)) {
      return stored;
    }
    Map<String, Value> known = new HashMap<>();
    replace(
        manifest,
        (path, holder, key) -> {
          known.put(digest(stored, holder.at(key)), holder.at(key));
          return holder.at(key);
        });
    try {
      return replace(
          stored.without(DIGESTS),
          (path, holder, key) ->
              digests.at(path) instanceof StringValue digest
                  ? known.getOrDefault(
                      digest.value(), new StringValue("(withheld: " + digest.value() + ")"))
                  : holder.at(key));
    } catch (WithheldException mayBeSecretData) {
      return stored;
    }
  }

  /** The UID is the salt, so that equal values of two objects do not show. */
  private static String digest(MapValue object, Value value) {
    String salted = object.at("metadata").at("uid").text() + Json.text(value);
    return Hashing.sha256().hashString(salted, UTF_8).toString().substring(0, DIGEST_LENGTH);
  }

  private static MapValue replace(MapValue object, Replacement replacement) {
    Pattern paths = ObjectType.of(object).equals(CONFIG_MAP) ? DATA : ENV;
    return (MapValue) replace(object, "", paths, replacement);
  }

  private static Value replace(Value value, String path, Pattern paths, Replacement replacement) {
    if (value instanceof ListValue list) {
      Value[] items = new Value[list.size()];
      Arrays.setAll(items, i -> replace(list.get(i), path + "/" + i, paths, replacement));
      return ListValue.of(items);
    }
    if (!(value instanceof MapValue map)) {
      return value;
    }
    MapValue.Builder members = MapValue.builder();
    for (String key : map.keys()) {
      String place = path + "/" + key;
      members.put(
          key,
          paths.matcher(place).matches()
              ? replacement.of(place, map, key)
              : replace(map.at(key), place, paths, replacement));
    }
    return members.build();
  }
}
