package dev.fleetgate.gateway.parity;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes Pod templates that every starter policy allows, and then gives them traits. */
final class Templates {
  private static final String CONTAINER =
      """
      image: registry.example.com/shop/web:1
      resources: {limits: {cpu: 500m, memory: 1Gi}}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      """;
  private static final String CONFINED =
      "securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}";

  private final Random random;
  private final List<ObjectNode> traits = new ArrayList<>();

  /** The files are in {@code parity/traits}. */
  Templates(Random random, String... files) {
    this.random = random;
    for (String file : files) {
      Trees.documents(Trees.RESOURCES.resolve("traits").resolve(file))
          .get(0)
          .get("traits")
          .forEach(trait -> traits.add((ObjectNode) trait));
    }
  }

  List<ObjectNode> traits() {
    return traits;
  }

  /** With up to three traits. */
  ObjectNode any() {
    return with(
        Stream.generate(() -> Trees.pick(random, traits)).limit(random.nextInt(4)).toList());
  }

  /**
   * A trait holds merge patches: for the template's {@code metadata}, for the {@code pod} spec, for
   * {@code every} container and for one {@code container}.
   */
  ObjectNode with(List<ObjectNode> chosen) {
    ObjectNode template = Trees.yaml("metadata: {labels: {app: web, app.kubernetes.io/name: web}}");
    ObjectNode spec = template.withObjectProperty("spec");
    List<ObjectNode> containers = new ArrayList<>();
    for (String name : List.of("main", "proxy", "setup")) {
      if (containers.isEmpty() || random.nextBoolean()) {
        ObjectNode container = Trees.yaml(CONTAINER).put("name", name);
        spec.withArrayProperty(name.equals("setup") ? "initContainers" : "containers")
            .add(container);
        containers.add(container);
      }
    }
    (random.nextBoolean() ? List.of(spec) : containers)
        .forEach(holder -> Trees.merge(holder, Trees.yaml(CONFINED)));
    for (ObjectNode trait : chosen) {
      Trees.merge(template.withObjectProperty("metadata"), trait.path("metadata"));
      Trees.merge(spec, trait.path("pod"));
      containers.forEach(container -> Trees.merge(container, trait.path("every")));
      Trees.merge(Trees.pick(random, containers), trait.path("container"));
    }
    for (JsonNode init : spec.path("initContainers")) {
      // Only a sidecar may have probes and hooks.
      if (init.propertyNames().stream().anyMatch(field -> field.matches(".*Probe|lifecycle"))) {
        ((ObjectNode) init).put("restartPolicy", "Always");
      }
    }
    return template;
  }

  /** An ephemeral container, often with a trait that it can have. */
  ObjectNode debugger() {
    ObjectNode container = Trees.merge(Trees.yaml(CONTAINER), Trees.yaml(CONFINED));
    Trees.merge(container, Trees.pick(random, traits).path("container"));
    return container.retain("image", "securityContext").put("name", "debugger");
  }
}
