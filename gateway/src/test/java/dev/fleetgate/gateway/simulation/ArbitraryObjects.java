package dev.fleetgate.gateway.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.patch.BuiltInSchemas;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** Makes objects that decode, though they are seldom valid, from the table of built-in schemas. */
final class ArbitraryObjects {
  private static final Set<String> BYTES = Set.of("caBundle", "request", "certificate");
  private static final List<String> QUANTITIES =
      List.of("0", "1", "0.5", "\"1000m\"", "\"1.5Gi\"", "\"1024Mi\"", "\"12e6\"", "\"1.500\"");

  private final Map<String, Map<String, List<String>>> structs = new HashMap<>();
  private final Map<ObjectType, String> kinds = new LinkedHashMap<>();
  private final Random random;

  /** Which fields an object has. */
  enum Filling {
    /** All, with their zero values. */
    ZEROS,
    /** Only structs and lists of them. */
    STRUCTS,
    /** All, with other values. */
    VALUES,
    /** Some, with either, or null. */
    RANDOM
  }

  ArbitraryObjects(Random random) throws IOException {
    this.random = random;
    try (InputStream table = BuiltInSchemas.class.getResourceAsStream("built-in-schemas.txt")) {
      Map<String, List<String>> fields = new HashMap<>();
      for (String line : new String(table.readAllBytes(), UTF_8).lines().toList()) {
        List<String> words = List.of(line.strip().split(" "));
        int kind = words.indexOf("kind");
        if (line.startsWith(" ")) {
          fields.put(words.get(0), words.subList(1, words.size()));
        } else if (!line.startsWith("#")) {
          fields = new TreeMap<>();
          structs.put(words.get(0), fields);
          if (kind > 0) {
            kinds.put(new ObjectType(words.get(kind + 1), words.get(kind + 2)), words.get(0));
          }
        }
      }
    }
  }

  Set<ObjectType> types() {
    return kinds.keySet();
  }

  MapValue of(ObjectType type, Filling filling) {
    return struct(kinds.get(type), filling, new ArrayList<>())
        .with("apiVersion", new StringValue(type.apiVersion()))
        .with("kind", new StringValue(type.kind()))
        .with("unknownField", BoolValue.TRUE);
  }

  private MapValue struct(String name, Filling filling, List<String> within) {
    MapValue.Builder struct = MapValue.builder();
    within.add(name);
    structs
        .get(name)
        .forEach(
            (field, type) -> {
              String last = type.get(type.size() - 1);
              boolean wanted =
                  switch (filling) {
                    case STRUCTS -> structs.containsKey(last);
                    case RANDOM -> random.nextBoolean();
                    case ZEROS, VALUES -> true;
                  };
              boolean typed = !(last.equals("any") && name.endsWith("JSONSchemaProps"));
              if (wanted && typed && !within.contains(last) && !isLeftOut(field, last)) {
                boolean unset = filling == Filling.RANDOM && random.nextInt(10) == 0;
                struct.put(field, unset ? NullValue.NULL : value(field, type, filling, within));
              }
            });
    within.remove(name);
    return struct.build();
  }

  /** No manifest has these: the cluster writes them, and converts them in ways of their own. */
  private static boolean isLeftOut(String field, String type) {
    return field.matches("managedFields|podIPs?|currentCPUUtilizationPercentage")
        || type.endsWith(".DeviceTaint");
  }

  private Value value(String field, List<String> type, Filling filling, List<String> within) {
    String word = type.get(0);
    List<String> rest = type.subList(word.equals("keyed") ? 2 : 1, type.size());
    boolean zero =
        filling == Filling.ZEROS || (filling == Filling.RANDOM && random.nextInt(3) == 0);
    boolean empty =
        zero && (filling == Filling.RANDOM || !structs.containsKey(type.get(type.size() - 1)));
    return switch (word) {
      case "atomic", "granular" -> value(field, rest, filling, within);
      case "list", "set", "keyed" ->
          empty ? ListValue.EMPTY : ListValue.of(value(field, rest, filling, within));
      case "map" ->
          empty || rest.get(0).equals("any")
              ? MapValue.EMPTY
              : MapValue.EMPTY.with("cpu", value(field, rest, filling, within));
      case "string" -> new StringValue(zero && !BYTES.contains(field) ? "" : "dGV4dA==");
      case "number", "any" -> IntValue.of(zero ? 0 : 7);
      case "boolean" -> BoolValue.of(!zero);
      case "quantity" -> Json.parse(QUANTITIES.get(zero ? 0 : random.nextInt(QUANTITIES.size())));
      case "raw" -> MapValue.EMPTY.with("kept", BoolValue.FALSE);
      case "scalar" -> time(field, within.get(within.size() - 1));
      default -> struct(word, filling, within);
    };
  }

  private static Value time(String field, String struct) {
    boolean precise = struct.endsWith("LeaseSpec") || field.matches("eventTime|lastObservedTime");
    return new StringValue("2025-01-02T03:04:05" + (precise ? ".000006Z" : "Z"));
  }
}
