package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;

/** The beginnings of the objects that a controller creates for their owner. */
final class Dependents {
  static final String REVISION_HASH = "controller-revision-hash";

  private Dependents() {}

  /** An object with the labels, annotations and spec of a template. */
  static MapValue of(MapValue owner, ObjectType type, Value template) {
    MapValue reference =
        MapValue.builder()
            .put("apiVersion", owner.at("apiVersion"))
            .put("kind", owner.at("kind"))
            .put("name", StoredObjects.name(owner))
            .put("uid", Edits.get(owner, "metadata.uid"))
            .put("controller", true)
            .put("blockOwnerDeletion", true)
            .build();
    MapValue metadata =
        MapValue.builder()
            .put("namespace", StoredObjects.namespace(owner))
            .put("ownerReferences", ListValue.of(reference))
            .build();
    MapValue object =
        MapValue.builder()
            .put("apiVersion", type.apiVersion())
            .put("kind", type.kind())
            .put("metadata", metadata)
            .build();
    return Edits.copy(template, object, Edits.LABELS, Edits.ANNOTATIONS, "spec");
  }

  static MapValue pod(MapValue owner) {
    Value template = Edits.get(owner, "spec.template");
    MapValue pod = of(owner, new ObjectType("v1", "Pod"), template);
    return Edits.set(
        Edits.copy(template, pod, "metadata.finalizers"),
        "metadata.generateName",
        StoredObjects.name(owner) + "-");
  }
}
