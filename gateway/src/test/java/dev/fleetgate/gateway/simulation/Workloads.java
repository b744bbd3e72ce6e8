package dev.fleetgate.gateway.simulation;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Overlays;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Makes valid workloads from the parts in {@code workloads.yaml}. */
final class Workloads {
  private final Value parts = SimulationIT.read("workloads.yaml").get(0);
  private final Random random;

  Workloads(Random random) {
    this.random = random;
  }

  List<String> kinds() {
    return ((MapValue) parts.at("kinds")).keys();
  }

  MapValue of(String kind, String name) {
    Value workload = choose(parts.at("kinds").at(kind));
    Value template = choose(parts.at("template"));
    MapValue labels = MapValue.EMPTY.with("app", new StringValue(name));
    template = lay(template, labels, "metadata", "labels");
    template = lay(template, containers("main", 1 + random.nextInt(2)), "spec", "containers");
    template = lay(template, containers("init", random.nextInt(3)), "spec", "initContainers");
    workload =
        switch (kind) {
          case "Pod" -> Overlays.merge(workload, template);
          case "CronJob" -> lay(workload, template, "spec", "jobTemplate", "spec", "template");
          case "Job", "ReplicationController" -> lay(workload, template, "spec", "template");
          default ->
              lay(
                  lay(workload, template, "spec", "template"),
                  labels,
                  "spec",
                  "selector",
                  "matchLabels");
        };
    workload = Overlays.merge(workload, choose(parts.at("object")));
    workload = lay(workload, new StringValue(name), "metadata", "name");
    return (MapValue) lay(workload, new StringValue(kind), "kind");
  }

  private Value containers(String role, int count) {
    return ListValue.from(
        IntStream.range(0, count).boxed().toList(),
        i -> {
          Value own = Overlays.merge(choose(parts.at("container")), choose(parts.at(role)));
          return lay(own, new StringValue(role + i), "name");
        });
  }

  /** The first part, and each other one with a chance of a third. */
  private Value choose(Value list) {
    Value whole = list.items().get(0);
    for (Value part : list.items().subList(1, list.items().size())) {
      whole = random.nextInt(3) == 0 ? Overlays.merge(whole, part) : whole;
    }
    return whole;
  }

  private static Value lay(Value base, Value value, String... path) {
    Value overlay = value;
    for (int i = path.length - 1; i >= 0; i--) {
      overlay = MapValue.EMPTY.with(path[i], overlay);
    }
    return Overlays.merge(base, overlay);
  }
}
