package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the controller creates for the first Pod of a StatefulSet. */
final class StatefulSetController {
  private StatefulSetController() {}

  /** Its ControllerRevision, the claims, and then the Pod. */
  static List<MapValue> objects(MapValue set) {
    String ordinal = Long.toString(Edits.number(set, "spec.ordinals.start"));
    String name = StoredObjects.name(set) + "-" + ordinal;
    List<MapValue> objects = new ArrayList<>();
    objects.add(Dependents.revision(set, "controller.kubernetes.io/hash"));
    Map<String, Value> volumes = new LinkedHashMap<>();
    for (Value template : Edits.get(set, "spec.volumeClaimTemplates").items()) {
      String volume = StoredObjects.name(template);
      objects.add(claim(set, Edits.asMap(template), volume + "-" + name));
      MapValue named = Edits.set(MapValue.EMPTY, "name", volume);
      volumes.put(volume, Edits.set(named, "persistentVolumeClaim.claimName", volume + "-" + name));
    }
    MapValue pod = Dependents.pod(set);
    for (Value volume : Edits.get(pod, "spec.volumes").items()) {
      volumes.putIfAbsent(volume.at("name").text(), volume);
    }
    pod = Edits.set(pod, "metadata.name", name);
    pod = Edits.put(pod, Edits.LABELS, "statefulset.kubernetes.io/pod-name", name);
    pod = Edits.put(pod, Edits.LABELS, "apps.kubernetes.io/pod-index", ordinal);
    pod = Edits.put(pod, Edits.LABELS, Dependents.REVISION_HASH, Dependents.revisionName(set));
    pod = Edits.set(pod, "spec.hostname", name);
    pod = Edits.set(pod, "spec.subdomain", Edits.get(set, "spec.serviceName"));
    objects.add(Edits.set(pod, "spec.volumes", ListValue.copyOf(volumes.values())));
    return objects;
  }

  private static MapValue claim(MapValue set, MapValue template, String name) {
    MapValue labels =
        Edits.under(Edits.map(set, "spec.selector.matchLabels"), Edits.map(template, Edits.LABELS));
    MapValue claim = Edits.set(template, "metadata.name", name);
    return Edits.set(Edits.copy(set, claim, "metadata.namespace"), Edits.LABELS, labels);
  }
}
