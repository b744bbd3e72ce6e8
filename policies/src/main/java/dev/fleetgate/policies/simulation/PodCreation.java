package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** What the API server sets in a new Pod between mutation and validation. */
final class PodCreation {
  private static final String APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/";
  private static final MapValue GATED =
      Edits.literal(
          """
          {'type': 'PodScheduled', 'status': 'False', 'reason': 'SchedulingGated',
           'message': 'Scheduling is blocked due to non-empty scheduling gates'}
          """);

  private PodCreation() {}

  static MapValue prepare(MapValue admitted, Value time) {
    MapValue pod = Edits.set(admitted, "status.phase", "Pending");
    pod = Edits.set(pod, "status.qosClass", PodResources.qosClass(pod));
    if (!Edits.get(pod, "spec.schedulingGates").isNull()) {
      pod = Edits.append(pod, "status.conditions", GATED.with("lastTransitionTime", time));
    }
    Value labels = StoredObjects.labels(pod);
    UnaryOperator<MapValue> term = each -> withLabelKeys(each, labels);
    for (String side : List.of("spec.affinity.podAffinity.", "spec.affinity.podAntiAffinity.")) {
      pod = Edits.each(pod, side + "requiredDuringSchedulingIgnoredDuringExecution", term);
      pod =
          Edits.each(
              pod,
              side + "preferredDuringSchedulingIgnoredDuringExecution",
              each -> each.with("podAffinityTerm", term.apply(Edits.map(each, "podAffinityTerm"))));
    }
    pod = Edits.each(pod, "spec.topologySpreadConstraints", term);
    return Edits.get(pod, "spec.os.name").text().equals("windows")
        ? pod
        : Edits.eachContainer(pod, container -> withAppArmorField(container, admitted));
  }

  /**
   * The one rule of validation that a template can pass and its Pod fail: a LimitRange's default
   * limit may be below the container's own request.
   */
  static void validate(MapValue pod) throws RejectedException {
    for (String list : List.of("containers", "initContainers")) {
      List<Value> containers = pod.at("spec").at(list).items();
      for (int i = 0; i < containers.size(); i++) {
        MapValue limits = Edits.map(containers.get(i), PodResources.LIMITS);
        for (String name : limits.keys()) {
          Value request = Edits.get(containers.get(i), PodResources.REQUESTS).at(name);
          if (ResourceLists.compare(request, limits.at(name)) > 0) {
            throw new RejectedException(
                ("Pod \"%s\" is invalid: spec.%s[%d].resources.requests: Invalid value: \"%s\":"
                        + " must be less than or equal to %s limit of %s")
                    .formatted(
                        StoredObjects.name(pod),
                        list,
                        i,
                        request.text(),
                        name,
                        limits.at(name).text()));
          }
        }
      }
    }
  }

  private static MapValue withLabelKeys(MapValue term, Value labels) {
    return term.at("labelSelector").isNull()
        ? term
        : require(
            require(term, "matchLabelKeys", "In", labels), "mismatchLabelKeys", "NotIn", labels);
  }

  private static MapValue require(MapValue written, String keys, String operator, Value labels) {
    List<Value> all = new ArrayList<>(Edits.get(written, "labelSelector.matchExpressions").items());
    for (Value key : written.at(keys).items()) {
      if (!labels.at(key.text()).isNull()) {
        all.add(
            MapValue.builder()
                .put("key", key)
                .put("operator", operator)
                .put("values", ListValue.of(labels.at(key.text())))
                .build());
      }
    }
    return Edits.set(written, "labelSelector.matchExpressions", ListValue.copyOf(all));
  }

  /** A profile in the older annotation is copied to the field, unless it is the Pod's own. */
  private static MapValue withAppArmorField(MapValue container, Value pod) {
    String written =
        Edits.get(pod, Edits.ANNOTATIONS).at(APP_ARMOR + container.at("name").text()).text();
    MapValue.Builder profile = MapValue.builder();
    if (written.equals("runtime/default")) {
      profile.put("type", "RuntimeDefault");
    } else if (written.equals("unconfined")) {
      profile.put("type", "Unconfined");
    } else if (written.startsWith("localhost/")) {
      profile.put("type", "Localhost");
      profile.put("localhostProfile", written.substring("localhost/".length()));
    } else {
      return container;
    }
    MapValue field = profile.build();
    return field.equals(Edits.get(pod, "spec.securityContext.appArmorProfile"))
        ? container
        : Edits.setIfUnset(container, "securityContext.appArmorProfile", field);
  }
}
