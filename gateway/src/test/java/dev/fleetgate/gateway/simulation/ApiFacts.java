package dev.fleetgate.gateway.simulation;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Response;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Answers the simulation's lookups from a real API server. */
final class ApiFacts implements FactReader {
  private final ControlPlane api;
  private final Map<ObjectType, Value> served = new HashMap<>();
  private final Map<String, Value> documents = new HashMap<>();

  ApiFacts(ControlPlane api) {
    this.api = api;
  }

  @Override
  public @Nullable Value read(FactKey key) {
    if (key instanceof FactKey.Named named) {
      Response found = api.get(collection(named.type(), named.namespace()) + "/" + named.name());
      return found.status() == 404 ? null : Json.parse(found.orFail().body());
    } else if (key instanceof FactKey.Selected list) {
      return Json.parse(api.get(collection(list.type(), list.namespace())).orFail().body())
          .at("items");
    } else if (key instanceof FactKey.ServerDocument document) {
      return documents.computeIfAbsent(
          document.path(), path -> Json.parse(api.get(path).orFail().body()));
    }
    Value resource = resource(((FactKey.ResourceMapping) key).type());
    return FactKey.ResourceMapping.answer(
        resource.at("name").text(), resource.at("namespaced") == BoolValue.TRUE);
  }

  @Override
  public Instant now() {
    return Instant.now();
  }

  String collection(ObjectType type, String namespace) {
    return prefix(type)
        + (namespace.isEmpty() ? "/" : "/namespaces/" + namespace + "/")
        + resource(type).at("name").text();
  }

  /** Its entry in discovery; JSON null if it is not served. */
  Value resource(ObjectType type) {
    Value known = served.get(type);
    Response discovery = known == null ? api.get(prefix(type)) : null;
    if (discovery != null && discovery.succeeded()) {
      for (Value each : Json.parse(discovery.body()).at("resources").items()) {
        if (!each.at("name").text().contains("/")) {
          served.put(new ObjectType(type.apiVersion(), each.at("kind").text()), each);
        }
      }
    }
    return served.getOrDefault(type, NullValue.NULL);
  }

  private static String prefix(ObjectType type) {
    return (type.group().isEmpty() ? "/api/" : "/apis/") + type.apiVersion();
  }
}
