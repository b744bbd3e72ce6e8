package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.IntValue;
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

  /** A DaemonSet's or a StatefulSet's record of its template. It gets no Pod without one. */
  static MapValue revision(MapValue owner, String hashLabel) {
    MapValue template = Edits.map(owner, "spec.template");
    MapValue revision = of(owner, new ObjectType("apps/v1", "ControllerRevision"), MapValue.EMPTY);
    revision = Edits.copy(owner, Edits.copy(template, revision, Edits.LABELS), Edits.ANNOTATIONS);
    revision = Edits.put(revision, Edits.LABELS, hashLabel, Generated.templateHash(owner));
    revision = Edits.set(revision, "metadata.name", revisionName(owner));
    return Edits.set(revision, "data.spec.template", Edits.set(template, "$patch", "replace"))
        .with("revision", IntValue.of(1));
  }

  static String revisionName(MapValue owner) {
    return StoredObjects.name(owner) + "-" + Generated.templateHash(owner);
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
