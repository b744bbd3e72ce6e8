package dev.fleetgate.gateway.cli.suite;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Overlays;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.StatedVariables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The values of a Kyverno test: variables, namespaces and subresources. */
final class KyvernoValues {
  /** The kind of object that a subresource is sent, and the resource to which it belongs. */
  record SubresourceKind(ObjectType sent, ObjectType parent, String plural, String name) {}

  private record OfPolicy(Map<String, MapValue> byObject, Map<String, MapValue> byRule) {}

  private static final Set<String> OPERATIONS = Set.of("CREATE", "UPDATE", "DELETE", "CONNECT");
  private static final int MAX_KEYS = 64;

  private final MapValue global;
  private final Map<String, OfPolicy> policies = new HashMap<>();
  private final List<MapValue> namespaces = new ArrayList<>();
  private final List<SubresourceKind> subresources = new ArrayList<>();

  /** {@code values} need not be present. */
  KyvernoValues(Field values) {
    values
        .strict()
        .keys(
            "apiVersion",
            "kind",
            "metadata",
            "globalValues",
            "policies",
            "namespaceSelector",
            "namespaces",
            "subresources");
    global = expand(values.get("globalValues"));
    values.get("policies").list().forEach(this::readPolicy);
    // Of two with one name, the first counts.
    for (Field namespace : values.get("namespaces").list()) {
      namespaces.add(new Manifest(namespace, ObjectType.NAMESPACE, "", "").stored());
    }
    for (Field selector : values.get("namespaceSelector").list()) {
      selector.strict().keys("name", "labels").get("name").requiredString();
      MapValue object = MapValue.builder().put("metadata", selector.value()).build();
      namespaces.add(
          StoredObjects.withNameLabel(StoredObjects.normalize(object, ObjectType.NAMESPACE)));
    }
    values.get("subresources").list().forEach(this::readSubresource);
  }

  private void readPolicy(Field policy) {
    OfPolicy own =
        policies.computeIfAbsent(
            policy.strict().keys("name", "resources", "rules").get("name").requiredString(),
            name -> new OfPolicy(new HashMap<>(), new HashMap<>()));
    for (Field resource : policy.get("resources").list()) {
      String name = resource.strict().keys("name", "values").get("name").requiredString();
      MapValue earlier = own.byObject.getOrDefault(name, global);
      own.byObject.put(name, Overlays.mergeMaps(earlier, expand(resource.get("values"))));
    }
    for (Field rule : policy.get("rules").list()) {
      rule.strict().keys("name", "values", "foreachValues");
      MapValue stated = expand(rule.get("values"));
      // Kyverno's runner gives every element the first of these values.
      for (Map.Entry<String, Field> each : rule.get("foreachValues").members().entrySet()) {
        for (Field first : each.getValue().nonEmptyList().stream().limit(1).toList()) {
          stated = Overlays.mergeMaps(stated, nest(each.getKey(), first));
        }
      }
      own.byRule.putIfAbsent(rule.get("name").requiredString(), stated);
    }
  }

  private void readSubresource(Field entry) {
    Field own = entry.strict().keys("subresource", "parentResource").get("subresource").required();
    String path = own.get("name").requiredString();
    int slash = path.indexOf('/');
    if (slash < 1) {
      own.get("name").error("must name the resource too, as in pods/exec");
      return;
    }
    subresources.add(
        new SubresourceKind(
            typeOf(own),
            typeOf(entry.get("parentResource").required()),
            path.substring(0, slash),
            path.substring(slash + 1)));
  }

  private static ObjectType typeOf(Field resource) {
    return ObjectType.of(
        resource.get("group").string(),
        resource.get("version").string(),
        resource.get("kind").string());
  }

  private static MapValue expand(Field values) {
    return values.members().entrySet().stream()
        .map(entry -> nest(entry.getKey(), entry.getValue()))
        .reduce(MapValue.EMPTY, Overlays::mergeMaps);
  }

  /** A name with dots is a path, in which a key may be quoted. */
  private static MapValue nest(String name, Field value) {
    Value nested = value.value();
    int end = name.length();
    int keys = 0;
    boolean quoted = false;
    for (int i = end - 1; i >= 0; i--) {
      quoted ^= name.charAt(i) == '"';
      if (name.charAt(i) == '.' && !quoted) {
        if (++keys == MAX_KEYS) {
          value.error("has more than " + MAX_KEYS + " keys in its name");
          return MapValue.EMPTY;
        }
        nested = member(name.substring(i + 1, end), nested);
        end = i;
      }
    }
    return member(name.substring(0, end), nested);
  }

  private static MapValue member(String key, Value value) {
    return MapValue.EMPTY.with(key.replace("\"", ""), value);
  }

  List<MapValue> namespaces() {
    return namespaces;
  }

  Optional<SubresourceKind> subresourceOf(ObjectType sent) {
    return subresources.stream().filter(each -> each.sent.equals(sent)).findFirst();
  }

  /** What the values say of {@code request}; JSON null if nothing. */
  Value request(String policy, String object) {
    OfPolicy own = policies.get(policy);
    return (own == null ? global : own.byObject.getOrDefault(object, global)).at("request");
  }

  static boolean isOperation(Value value) {
    return OPERATIONS.contains(value.text());
  }

  StatedVariables variablesOf(String policy) {
    OfPolicy own = policies.getOrDefault(policy, new OfPolicy(Map.of(), Map.of()));
    Map<String, MapValue> byObject = new HashMap<>(own.byObject);
    byObject.replaceAll((name, values) -> beyondRequest(values));
    return new StatedVariables(beyondRequest(global), byObject, own.byRule);
  }

  /** Without what is put into the request itself, since a variable would undo later mutations. */
  private static MapValue beyondRequest(MapValue values) {
    if (!(values.at("request") instanceof MapValue request)) {
      return values;
    }
    MapValue rest = request.without("object").without("oldObject");
    return values.with(
        "request", isOperation(rest.at("operation")) ? rest.without("operation") : rest);
  }
}
