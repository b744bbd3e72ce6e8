package dev.fleetgate.policies.dialect.kyverno.context;

import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The {@code scale} subresource of a built-in workload, made of the workload itself. */
final class ScaleView {
  static final Set<String> RESOURCES =
      Set.of("deployments.apps", "replicasets.apps", "statefulsets.apps", "replicationcontrollers");

  private static final IntValue ZERO = new IntValue(0);

  private ScaleView() {}

  static MapValue of(Value workload) {
    MapValue.Builder metadata = MapValue.builder();
    for (String key : List.of("name", "namespace", "uid", "resourceVersion", "creationTimestamp")) {
      metadata.putUnlessEmpty(key, workload.at("metadata").at(key).text());
    }
    Value wanted = workload.at("spec").at("replicas");
    Value running = workload.at("status").at("replicas");
    return MapValue.builder()
        .put("kind", "Scale")
        .put("apiVersion", "autoscaling/v1")
        .put("metadata", metadata.build())
        .put(
            "spec",
            wanted.equals(ZERO)
                ? MapValue.EMPTY
                : MapValue.builder()
                    .put("replicas", wanted.isNull() ? new IntValue(1) : wanted)
                    .build())
        .put(
            "status",
            MapValue.builder()
                .put("replicas", running.isNull() ? ZERO : running)
                .putUnlessEmpty("selector", selector(workload))
                .build())
        .build();
  }

  /** As the API server writes it: sorted by key, and each set by value. */
  private static String selector(Value workload) {
    Value selector = workload.at("spec").at("selector");
    Value labels =
        workload.at("kind").text().equals("ReplicationController")
            ? selector
            : selector.at("matchLabels");
    List<Map.Entry<String, String>> terms = new ArrayList<>();
    if (labels instanceof MapValue map) {
      map.forEach((key, value) -> terms.add(Map.entry(key, key + "=" + value.text())));
    }
    for (Value expression : selector.at("matchExpressions").items()) {
      String key = expression.at("key").text();
      String set =
          expression.at("values").items().stream()
              .map(Value::text)
              .sorted()
              .collect(Collectors.joining(",", "(", ")"));
      String term =
          switch (expression.at("operator").text()) {
            case "In" -> key + " in " + set;
            case "NotIn" -> key + " notin " + set;
            case "DoesNotExist" -> "!" + key;
            default -> key;
          };
      terms.add(Map.entry(key, term));
    }
    return terms.stream()
        .sorted(Map.Entry.comparingByKey())
        .map(Map.Entry::getValue)
        .collect(Collectors.joining(","));
  }
}
