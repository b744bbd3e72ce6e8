package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.Value;

/** Identifies an object, in whichever version it is written. */
record ObjectId(GroupKind kind, String namespace, String name) {
  record GroupKind(String group, String kind) {
    static GroupKind of(ObjectType type) {
      return new GroupKind(type.group(), type.kind());
    }
  }

  static ObjectId of(ObjectType type, String namespace, String name) {
    return new ObjectId(GroupKind.of(type), namespace, name);
  }

  static ObjectId of(Value object) {
    return of(ObjectType.of(object), StoredObjects.namespace(object), StoredObjects.name(object));
  }

  @Override
  public String toString() {
    return kind.kind + " " + (namespace.isEmpty() ? name : namespace + "/" + name);
  }
}
