package dev.fleetgate.gateway.parity;

import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Generates creates and updates of Pods and workloads in one namespace. */
final class Calls {
  /** How many random requests follow those that a test sends for each trait or policy. */
  static final int GENERATED = Integer.getInteger("parity.calls", 100);

  private static final int OLD_PODS = 8;

  private final Random random;
  private final Templates templates;
  private final String namespace;

  /** Stores the objects to update. Do so before any policy is in force, so that some break it. */
  Calls(Random random, Templates templates, ClusterPair pair, String namespace) {
    this.random = random;
    this.templates = templates;
    this.namespace = namespace;
    for (Workload kind : Workload.values()) {
      pair.store(kind.collection(namespace), kind.around("old", templates.with(List.of())));
    }
    for (int index = 0; index < OLD_PODS; index++) {
      String name = "old-" + index;
      String pods = Workload.POD.collection(namespace);
      pair.store(
          pods,
          Stream.generate(() -> Workload.POD.around(name, templates.any()))
              .limit(20)
              .filter(pod -> pair.toReference(Call.create(pods, pod)).succeeded())
              .findFirst()
              .orElseThrow());
    }
  }

  Call create(Workload kind, ObjectNode template) {
    return Call.create(kind.collection(namespace), kind.around("new", template));
  }

  Call any() {
    return switch (random.nextInt(10)) {
      case 0, 1 ->
          Call.patch(
              oldPod() + "/ephemeralcontainers",
              "strategic-merge",
              "{\"spec\": {\"ephemeralContainers\": [" + templates.debugger() + "]}}");
      case 2 -> Call.patch(oldPod(), "strategic-merge", Trees.yaml(podChange()));
      case 3 -> newTemplate();
      default -> create(Workload.pick(random), templates.any());
    };
  }

  String oldPod() {
    return Workload.POD.collection(namespace) + "/old-" + random.nextInt(OLD_PODS);
  }

  private String podChange() {
    return Trees.pick(
        random,
        List.of(
            "metadata: {labels: {tier: gold}}",
            "metadata: {labels: {app.kubernetes.io/name: null}}",
            "metadata: {finalizers: [example.com/hold]}",
            "spec: {activeDeadlineSeconds: 5}",
            "spec: {containers: [{name: main, image: 'registry.example.com/shop/web:2'}]}",
            "spec: {containers: [{name: main, image: nginx}]}"));
  }

  private Call newTemplate() {
    Workload kind =
        Trees.pick(
            random, List.copyOf(EnumSet.complementOf(EnumSet.of(Workload.POD, Workload.JOB))));
    return Call.patch(
        kind.collection(namespace) + "/old",
        "json",
        "[{\"op\": \"replace\", \"path\": \"%s\", \"value\": %s}]"
            .formatted(
                kind.templatePointer,
                kind.around("old", templates.any()).at(kind.templatePointer)));
  }
}
