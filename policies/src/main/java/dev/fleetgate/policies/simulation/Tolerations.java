package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The tolerations that plugins and the DaemonSet controller add to a Pod. */
final class Tolerations {
  private static final String PATH = "spec.tolerations";
  private static final String NO_EXECUTE = "NoExecute";
  private static final String NO_SCHEDULE = "NoSchedule";
  private static final List<String> NODE_LOST = List.of("not-ready", "unreachable");
  private static final List<String> NODE_STRAINED =
      List.of("disk-pressure", "memory-pressure", "pid-pressure", "unschedulable");
  private static final String SECONDS = "tolerationSeconds";

  private Tolerations() {}

  /** The plugin DefaultTolerationSeconds. */
  static MapValue withDefaultSeconds(MapValue written) {
    MapValue pod = written;
    for (String condition : NODE_LOST) {
      MapValue added = ofNode(condition, NO_EXECUTE).with(SECONDS, IntValue.of(300));
      if (of(written).stream()
          .noneMatch(own -> covers(own, added, "key") && covers(own, added, "effect"))) {
        pod = Edits.append(pod, PATH, added);
      }
    }
    return pod;
  }

  static MapValue ofDaemon(MapValue pod) {
    List<MapValue> added = new ArrayList<>();
    NODE_LOST.forEach(condition -> added.add(ofNode(condition, NO_EXECUTE)));
    NODE_STRAINED.forEach(condition -> added.add(ofNode(condition, NO_SCHEDULE)));
    if (Edits.get(pod, "spec.hostNetwork") == BoolValue.TRUE) {
      added.add(ofNode("network-unavailable", NO_SCHEDULE));
    }
    List<Value> all = new ArrayList<>(of(pod));
    for (MapValue toleration : added) {
      all.replaceAll(
          own -> Edits.asMap(own).without(SECONDS).equals(toleration) ? toleration : own);
      if (!all.contains(toleration)) {
        all.add(toleration);
      }
    }
    return Edits.set(pod, PATH, ListValue.copyOf(all));
  }

  /** Adds a RuntimeClass's tolerations, and drops each that another one includes. */
  static MapValue merge(MapValue pod, List<Value> more) {
    List<Value> all = Stream.concat(of(pod).stream(), more.stream()).distinct().toList();
    List<Value> merged = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      Value toleration = all.get(i);
      if (Stream.concat(merged.stream(), all.subList(i + 1, all.size()).stream())
          .noneMatch(other -> includes(other, toleration))) {
        merged.add(toleration);
      }
    }
    return merged.isEmpty() ? pod : Edits.set(pod, PATH, ListValue.copyOf(merged));
  }

  private static boolean includes(Value wide, Value narrow) {
    boolean exists = wide.at("operator").text().equals("Exists");
    boolean key = exists ? covers(wide, narrow, "key") : wide.at("key").equals(narrow.at("key"));
    boolean longEnough =
        !wide.at("effect").text().equals(NO_EXECUTE)
            || wide.at(SECONDS).isNull()
            || (!narrow.at(SECONDS).isNull()
                && Edits.number(narrow, SECONDS) <= Edits.number(wide, SECONDS));
    boolean value =
        exists
            || (narrow.at("operator").text().equals("Equal")
                && narrow.at("value").equals(wide.at("value")));
    return key && covers(wide, narrow, "effect") && longEnough && value;
  }

  /** An unset key or effect stands for all. */
  private static boolean covers(Value wide, Value narrow, String field) {
    return wide.at(field).isNull() || wide.at(field).equals(narrow.at(field));
  }

  private static List<Value> of(Value pod) {
    return Edits.get(pod, PATH).items();
  }

  private static MapValue ofNode(String condition, String effect) {
    return MapValue.builder()
        .put("key", "node.kubernetes.io/" + condition)
        .put("operator", "Exists")
        .put("effect", effect)
        .build();
  }
}
