package dev.fleetgate.policies.spi.exemption;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.HashSet;
import java.util.Set;

/** What a request does to an object that a controller may have made. */
enum ObjectChange {
  CREATION,

  /** An audit of the stored object. */
  NONE,

  /** It only lets the object go, which must work after its owners are gone too. */
  RELEASE,

  /** A deletion, or an update that leaves what the object runs or holds as it is. */
  METADATA,

  SPEC;

  static ObjectChange of(AdmissionRequest request) {
    Operation operation = request.target().operation();
    if (operation == Operation.CREATE) {
      return request.stored() ? NONE : CREATION;
    }
    Value old = request.oldObject();
    Value object = request.object();
    if (operation == Operation.DELETE || same(old, object, "spec")) {
      boolean released =
          StoredObjects.isBeingDeleted(old)
              || (operation == Operation.UPDATE
                  && onlyLetsGo(old.at("metadata"), object.at("metadata")));
      return released ? RELEASE : METADATA;
    }
    // The API server lets an update only remove scheduling gates.
    return ungated(old).equals(ungated(object)) ? METADATA : SPEC;
  }

  private static Value ungated(Value object) {
    Value spec = object.at("spec");
    return spec instanceof MapValue members ? members.without("schedulingGates") : spec;
  }

  /** Whether it removes finalizers or owners, and adds nothing. */
  private static boolean onlyLetsGo(Value old, Value metadata) {
    Set<Value> before = holds(old);
    Set<Value> after = holds(metadata);
    return after.size() < before.size()
        && before.containsAll(after)
        && same(old, metadata, "labels")
        && same(old, metadata, "annotations");
  }

  private static Set<Value> holds(Value metadata) {
    Set<Value> holds = new HashSet<>(metadata.at("finalizers").items());
    holds.addAll(metadata.at("ownerReferences").items());
    return holds;
  }

  private static boolean same(Value one, Value other, String member) {
    return one.at(member).equals(other.at(member));
  }
}
