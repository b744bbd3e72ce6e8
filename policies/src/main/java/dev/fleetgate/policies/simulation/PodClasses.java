package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Comparator;

/** The plugins that resolve a Pod's PriorityClass and its RuntimeClass. */
final class PodClasses {
  private static final MapValue SYSTEM_PRIORITIES =
      Edits.literal(
          """
          {'system-cluster-critical': {'value': 2000000000},
           'system-node-critical': {'value': 2000001000}}
          """);

  private PodClasses() {}

  static MapValue withPriority(MapValue written, ClusterObjects cluster) throws RejectedException {
    MapValue pod = written;
    String name = Edits.get(pod, "spec.priorityClassName").text();
    Value chosen = SYSTEM_PRIORITIES.at(name);
    if (name.isEmpty()) {
      chosen =
          cluster.list(ClusterObjects.PRIORITY_CLASS, "").stream()
              .filter(each -> each.at("globalDefault") == BoolValue.TRUE)
              .min(Comparator.comparingLong(each -> Edits.number(each, "value")))
              .orElse(MapValue.EMPTY);
      pod = Edits.set(pod, "spec.priorityClassName", Edits.get(chosen, "metadata.name"));
    } else if (chosen.isNull()) {
      chosen = cluster.get(ClusterObjects.PRIORITY_CLASS, "", name);
    }
    if (chosen.isNull()) {
      return missing(pod, "no PriorityClass with name " + name + " was found", cluster);
    }
    Value priority = IntValue.of(Edits.number(chosen, "value"));
    Value preemption = chosen.at("preemptionPolicy");
    pod = resolve(pod, "priority", "integer value of priority", priority);
    return resolve(
        pod,
        "preemptionPolicy",
        "string value of PreemptionPolicy",
        preemption.isNull() ? new StringValue("PreemptLowerPriority") : preemption);
  }

  private static MapValue resolve(MapValue pod, String field, String what, Value computed)
      throws RejectedException {
    Value own = pod.at("spec").at(field);
    if (!own.isNull() && !own.equals(computed)) {
      throw RejectedException.forbidden(
          pod,
          ("the %s (%s) must not be provided in pod spec; priority admission controller"
                  + " computed %s from the given PriorityClass name")
              .formatted(what, plain(own), plain(computed)));
    }
    return Edits.set(pod, "spec." + field, computed);
  }

  static MapValue withRuntimeClass(MapValue written, ClusterObjects cluster)
      throws RejectedException {
    String name = Edits.get(written, "spec.runtimeClassName").text();
    if (name.isEmpty()) {
      return written;
    }
    Value runtime = cluster.get(ClusterObjects.RUNTIME_CLASS, "", name);
    if (runtime.isNull()) {
      return missing(written, "pod rejected: RuntimeClass \"" + name + "\" not found", cluster);
    }
    MapValue pod = withOverhead(written, Edits.map(runtime, "overhead.podFixed"));
    MapValue selector = Edits.map(runtime, "scheduling.nodeSelector");
    for (String key : selector.keys()) {
      Value own = Edits.get(pod, "spec.nodeSelector").at(key);
      if (!own.isNull() && !own.equals(selector.at(key))) {
        throw RejectedException.forbidden(
            pod,
            "conflict: runtimeClass.scheduling.nodeSelector[%s] = %s; pod.spec.nodeSelector[%s] = %s"
                .formatted(key, selector.at(key).text(), key, own.text()));
      }
    }
    pod = Edits.putMissing(pod, "spec.nodeSelector", selector);
    return runtime.at("scheduling").isNull()
        ? pod
        : Tolerations.merge(pod, Edits.get(runtime, "scheduling.tolerations").items());
  }

  private static MapValue withOverhead(MapValue pod, MapValue overhead) throws RejectedException {
    MapValue own = Edits.map(pod, "spec.overhead");
    boolean same =
        own.size() == overhead.size()
            && own.keys().stream()
                .allMatch(key -> ResourceLists.compare(own.at(key), overhead.at(key)) == 0);
    if (own.size() > 0 && overhead.size() > 0 && !same) {
      throw RejectedException.forbidden(
          pod, "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead");
    }
    return overhead.size() == 0 ? pod : Edits.set(pod, "spec.overhead", overhead);
  }

  private static MapValue missing(MapValue pod, String reason, ClusterObjects cluster)
      throws RejectedException {
    if (cluster.holdsClasses()) {
      throw RejectedException.forbidden(pod, reason);
    }
    return pod;
  }

  private static String plain(Value value) {
    return value instanceof StringValue text ? text.value() : Json.text(value);
  }
}
