package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Predicate;

/** A Pod's requests and limits: their defaults, their totals, and the QoS class that they give. */
final class PodResources {
  static final String REQUESTS = "resources.requests";
  static final String LIMITS = "resources.limits";
  static final List<String> COMPUTE = List.of("cpu", "memory");

  private PodResources() {}

  /** A missing request is the limit. Templates do not get these defaults. */
  static MapValue withDefaults(MapValue written) {
    MapValue pod =
        Edits.eachContainer(
            written,
            container -> Edits.putMissing(container, REQUESTS, Edits.map(container, LIMITS)));
    MapValue spec = Edits.map(pod, "spec");
    MapValue requests = Edits.map(spec, REQUESTS);
    if (requests.size() + Edits.map(spec, LIMITS).size() == 0) {
      return pod;
    }
    MapValue hugePages =
        only(total(pod, LIMITS), name -> isHugePages(name) && requests.at(name).isNull());
    spec = Edits.putMissing(spec, LIMITS, hugePages);
    MapValue limits = Edits.map(spec, LIMITS);
    if (limits.size() > 0) {
      spec = Edits.putMissing(spec, REQUESTS, only(total(pod, REQUESTS), COMPUTE::contains));
      spec =
          Edits.putMissing(
              spec, REQUESTS, only(limits, name -> COMPUTE.contains(name) || isHugePages(name)));
    }
    return pod.with("spec", spec);
  }

  /** The most that the containers need at once. A sidecar runs beside all that start after it. */
  static MapValue total(Value pod, String list) {
    MapValue running = MapValue.EMPTY;
    for (Value container : Edits.get(pod, "spec.containers").items()) {
      running = ResourceLists.sum(running, Edits.map(container, list));
    }
    MapValue sidecars = MapValue.EMPTY;
    MapValue starting = MapValue.EMPTY;
    for (Value container : Edits.get(pod, "spec.initContainers").items()) {
      MapValue own = Edits.map(container, list);
      if (container.at("restartPolicy").text().equals("Always")) {
        running = ResourceLists.sum(running, own);
        sidecars = ResourceLists.sum(sidecars, own);
        starting = ResourceLists.max(starting, sidecars);
      } else {
        starting = ResourceLists.max(starting, ResourceLists.sum(own, sidecars));
      }
    }
    return ResourceLists.max(running, starting);
  }

  /** As {@link #total}, but what the Pod sets for itself counts instead. */
  static MapValue effective(Value pod, String list) {
    return Edits.under(only(Edits.map(pod.at("spec"), list), COMPUTE::contains), total(pod, list));
  }

  static String qosClass(Value pod) {
    Value spec = pod.at("spec");
    boolean any = false;
    boolean guaranteed = true;
    for (Value holder : spec.at("resources").isNull() ? Edits.containers(pod) : List.of(spec)) {
      for (String name : COMPUTE) {
        BigDecimal request = ResourceLists.amount(Edits.get(holder, REQUESTS).at(name));
        BigDecimal limit = ResourceLists.amount(Edits.get(holder, LIMITS).at(name));
        any |= request.signum() > 0 || limit.signum() > 0;
        guaranteed &= limit.signum() > 0 && limit.compareTo(request) == 0;
      }
    }
    return !any ? "BestEffort" : guaranteed ? "Guaranteed" : "Burstable";
  }

  private static boolean isHugePages(String name) {
    return name.startsWith("hugepages-");
  }

  private static MapValue only(MapValue list, Predicate<String> names) {
    MapValue.Builder kept = MapValue.builder();
    list.keys().stream().filter(names).forEach(name -> kept.put(name, list.at(name)));
    return kept.build();
  }
}
