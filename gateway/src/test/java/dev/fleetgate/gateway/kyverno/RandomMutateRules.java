package dev.fleetgate.gateway.kyverno;

import dev.fleetgate.policies.model.patch.JsonPointers;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Seeded objects, with Kyverno mutate rules that are written for them. Keys and values come from
 * small pools, so that patches meet what the objects hold, repeated and missing keys included.
 */
final class RandomMutateRules {
  private static final List<Object> NAMES = List.of("a", "b", "c", "d");
  private static final List<Object> SCALARS =
      List.of("a", "b", "web:1", "7", "yes", "", "<&>", 0, 7, 80, true, false, 1.5);
  private static final List<Object> PATTERNS =
      List.of("*", "?*", "a", "!a", "a|b", "web*", "7", "8*", ">5", 7, 80, true, "null");

  /**
   * The fields of each type. A value names a type, {@code []} before it a list, and "" a scalar.
   */
  private static final Map<String, Map<String, String>> TYPES =
      Map.of(
          "metadata", fields("notes", "leaf", "finalizers", "[]", "ownerReferences", "[]owner"),
          "owner", fields("uid", "", "name", "", "controller", ""),
          "pod",
              fields(
                  "containers", "[]container",
                  "ephemeralContainers", "[]container",
                  "volumes", "[]volume",
                  "tolerations", "[]env",
                  "schedulingGates", "[]env",
                  "securityContext", "leaf",
                  "hostname", ""),
          "container",
              fields(
                  "name",
                  "",
                  "image",
                  "",
                  "env",
                  "[]env",
                  "ports",
                  "[]port",
                  "args",
                  "[]",
                  "resources",
                  "leaf"),
          "env", fields("name", "", "value", ""),
          "port", fields("containerPort", "", "protocol", "", "name", ""),
          "volume", fields("name", "", "emptyDir", "leaf"),
          "leaf", fields("p", "", "q", "", "r/s", ""),
          "controller", fields("template", "template", "replicas", ""),
          "template", fields("metadata", "metadata", "spec", "pod"));

  /** An object, and the {@code mutate} of each of the rules to run on it. */
  record Case(MapValue object, List<MapValue> mutations) {}

  private final Random random;
  private boolean careless;

  RandomMutateRules(long seed) {
    this.random = new Random(seed);
  }

  Case next(String name) {
    careless = chance(35);
    int kind = random.nextInt(5);
    String spec = kind < 3 ? "pod" : "controller";
    MapValue metadata = MapValue.builder().put("name", name).put("namespace", "default").build();
    MapValue object =
        MapValue.builder()
            .put(
                "apiVersion", List.of("v1", "v1", "example.com/v1", "apps/v1", "apps/v1").get(kind))
            .put("kind", List.of("Pod", "Pod", "Widget", "Deployment", "Deployment").get(kind))
            .put("metadata", MapValue.builder().putAll(metadata).putAll(finalizers()).build())
            .put("spec", map(spec))
            .build();
    List<MapValue> mutations = new ArrayList<>();
    do {
      mutations.add(mutation(object, spec));
    } while (chance(20));
    return new Case(object, mutations);
  }

  private MapValue finalizers() {
    return chance(50) ? MapValue.EMPTY.with("finalizers", names()) : MapValue.EMPTY;
  }

  private MapValue mutation(MapValue object, String spec) {
    int form = random.nextInt(10);
    if (form < 2) {
      return MapValue.builder().put("patchesJson6902", jsonPatch(object)).build();
    }
    if (form < 4 && spec.equals("pod")) {
      return MapValue.EMPTY.with("foreach", several(2, () -> forEach(true)));
    }
    MapValue patch = MapValue.EMPTY.with(chance(3) ? "(spec)" : "spec", patch(spec, true));
    return MapValue.EMPTY.with(
        "patchStrategicMerge", chance(15) ? patch.with("metadata", finalizers()) : patch);
  }

  private Value value(String type) {
    if (careless && chance(3)) {
      return NullValue.NULL;
    }
    if (type.startsWith("[]")) {
      ListValue list = several(4, () -> value(type.substring(2)));
      return careless ? list : ListValue.copyOf(distinct(list));
    }
    return type.isEmpty() ? pick(SCALARS) : map(type);
  }

  private MapValue map(String type) {
    MapValue.Builder map = MapValue.builder();
    TYPES
        .get(type)
        .forEach(
            (key, field) -> {
              if (isKey(key) ? !(careless && chance(12)) : chance(field.contains("r") ? 75 : 55)) {
                map.put(key, isKey(key) ? keyValue(key) : value(field));
              }
            });
    return map.build();
  }

  /** Kyverno crashes on a list from which it removes two items, so only one may be anchored. */
  private Value patchList(String type, boolean anchors) {
    List<Value> items = new ArrayList<>();
    for (int count = random.nextInt(3); count > 0; count--) {
      items.add(type.isEmpty() ? pick(NAMES) : patch(type, false).with("z", pick(SCALARS)));
    }
    if (anchors && !type.isEmpty() && chance(65)) {
      items.add(random.nextInt(items.size() + 1), patch(type, true));
    }
    if (chance(6)) {
      items.add(random.nextInt(items.size() + 1), MapValue.EMPTY.with("$patch", directive()));
    }
    return ListValue.copyOf(items);
  }

  private MapValue patch(String type, boolean anchors) {
    MapValue.Builder patch = MapValue.builder();
    for (Map.Entry<String, String> field : TYPES.get(type).entrySet()) {
      String key = field.getKey();
      int form = anchors ? random.nextInt(100) : 100;
      if (isKey(key) && form >= 55) {
        if (!(careless && chance(12))) {
          patch.put(key, keyValue(key));
        }
      } else if (isKey(key) || form < (field.getValue().isEmpty() ? 12 : 3)) {
        patch.put((chance(15) ? "<(" : "(") + key + ")", condition(field.getValue()));
      } else if (chance(field.getValue().contains("r") ? 60 : 35)) {
        patch.put(form < 30 ? "+(" + key + ")" : key, patchValue(field.getValue(), anchors));
      }
    }
    if (chance(5)) {
      patch.put("$patch", directive());
    }
    return patch.build();
  }

  private Value patchValue(String type, boolean anchors) {
    if (chance(6)) {
      return careless && chance(30) ? pick(SCALARS) : NullValue.NULL;
    }
    if (type.startsWith("[]")) {
      return patchList(type.substring(2), anchors);
    }
    return type.isEmpty() ? pick(SCALARS) : patch(type, anchors);
  }

  private Value condition(String type) {
    if (type.startsWith("[]")) {
      return ListValue.of(condition(type.substring(2)));
    }
    if (type.isEmpty()) {
      return chance(40) ? new StringValue("*") : pick(PATTERNS);
    }
    List<String> keys = List.copyOf(TYPES.get(type).keySet());
    String key = keys.get(random.nextInt(keys.size()));
    boolean adds = type.equals("leaf") && chance(40);
    return MapValue.EMPTY.with(adds ? "+(" + key + ")" : key, condition(TYPES.get(type).get(key)));
  }

  private MapValue forEach(boolean outer) {
    String list = outer ? "request.object.spec.containers" : "element.env";
    MapValue.Builder entry = MapValue.builder().put("list", list + "[?name] || `[]`");
    if (chance(50)) {
      entry.put("order", chance(50) ? "Ascending" : "Descending");
    }
    if (outer && chance(30)) {
      return entry.put("foreach", several(2, () -> forEach(false))).build();
    }
    if (chance(30)) {
      entry.put(
          "preconditions",
          Json.parse(
              """
              {"all": [{"key": "{{ element.name }}", "operator": "NotEquals", "value": "a"}]}"""));
    }
    String seen = "{{ elementIndex0 }}-{{ length(request.object.spec.seen || `[]`) }}";
    if (chance(50)) {
      String text = "- {op: add, path: /spec/seen/-, value: \"%s-{{ elementIndex }}\"}";
      return entry.put("patchesJson6902", text.formatted(seen)).build();
    }
    String patch =
        """
        {"spec": {"containers": [{"%s": "{{ element0.name }}",
          "env": [{"name": "{{ element.name }}", "value": "%s"}]}]}}""";
    return entry
        .put(
            "patchStrategicMerge",
            Json.parse(patch.formatted(chance(50) ? "name" : "(name)", seen)))
        .build();
  }

  private String jsonPatch(MapValue object) {
    List<String> operations = new ArrayList<>();
    do {
      List<String> verbs =
          List.of("add", "add", "add", "remove", "remove", "replace", "move", "copy");
      MapValue operation =
          MapValue.builder()
              .put("op", chance(4) ? "test" : verbs.get(random.nextInt(verbs.size())))
              .put("path", "/spec" + path(object.at("spec")))
              .put("from", "/spec" + path(object.at("spec")))
              .put("value", value(List.of("", "", "leaf", "[]").get(random.nextInt(4))))
              .build();
      operations.add(Json.text(operation));
    } while (chance(40));
    return chance(50) ? operations.toString() : "- " + String.join("\n- ", operations);
  }

  private String path(Value value) {
    if (chance(85) && value instanceof MapValue map && map.size() > 0) {
      int member = random.nextInt(map.size());
      String step = "/" + JsonPointers.escape(map.keyAt(member));
      return chance(30) ? step : step + path(map.valueAt(member));
    }
    if (chance(70) && value instanceof ListValue list && list.size() > 0) {
      int index = random.nextInt(list.size());
      String step = "/" + (chance(25) ? index - list.size() : index);
      return chance(30) ? step : step + path(list.get(index));
    }
    if (!(value instanceof MapValue || value instanceof ListValue) && chance(60)) {
      return "";
    }
    List<Object> tokens = List.of("x", "x", "x~1y", "-", "-", "0", "2", "5", "-1", "-2", "01", "");
    return "/" + pick(tokens).text() + (chance(35) ? path(MapValue.EMPTY) : "");
  }

  private static boolean isKey(String field) {
    return Set.of("name", "uid", "containerPort", "protocol").contains(field);
  }

  private Value keyValue(String key) {
    return switch (key) {
      case "containerPort" -> pick(List.of(7, 80, 443));
      case "protocol" -> pick(List.of("TCP", "TCP", "UDP"));
      default -> pick(NAMES);
    };
  }

  private static List<Value> distinct(ListValue list) {
    Set<Value> seen = new HashSet<>();
    return list.items().stream()
        .filter(item -> item.at("name").isNull() || seen.add(item.at("name")))
        .toList();
  }

  private Value directive() {
    return pick(List.of("delete", "delete", "replace", "replace", "merge", "other"));
  }

  private ListValue names() {
    return several(3, () -> pick(NAMES));
  }

  private ListValue several(int most, Supplier<Value> item) {
    return ListValue.copyOf(Stream.generate(item).limit(1L + random.nextInt(most)).toList());
  }

  private Value pick(List<Object> pool) {
    Object picked = pool.get(random.nextInt(pool.size()));
    return picked instanceof String text ? new StringValue(text) : Json.parse(picked.toString());
  }

  private boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  private static Map<String, String> fields(String... namesAndTypes) {
    Map<String, String> fields = new LinkedHashMap<>();
    for (int i = 0; i < namesAndTypes.length; i += 2) {
      fields.put(namesAndTypes[i], namesAndTypes[i + 1]);
    }
    return fields;
  }
}
