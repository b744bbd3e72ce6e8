package dev.fleetgate.policies.spi.exemption;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The workloads from which a request's object says that it was made. Anyone can write such a claim,
 * so none of them proves anything yet.
 *
 * @param object as it is stored, unless the request creates it. So an update that gives an object
 *     an owner, as an adoption does, has no claim to that owner.
 */
record OwnerClaims(Value object, ObjectChange change, List<Claim> all) {
  private static final OwnerClaims NONE =
      new OwnerClaims(NullValue.NULL, ObjectChange.SPEC, List.of());

  private static final Pattern ORDINAL = Pattern.compile("[0-9]+");
  private static final int MAX_NAME_LENGTH = 253;

  /**
   * @param maker the kind whose controller made the object: {@code kind}, or the one between them
   * @param reference the object's reference to its maker; JSON null for a StatefulSet's volume
   */
  record Claim(WorkloadKind kind, String name, WorkloadKind maker, Value reference) {
    /** Whether the object's own reference names the workload. */
    boolean isDirect() {
      return kind == maker && !reference.isNull();
    }
  }

  static OwnerClaims of(AdmissionRequest request) {
    ObjectType type = request.target().type();
    Value object =
        request.target().operation() == Operation.CREATE ? request.object() : request.oldObject();
    List<Claim> claims = new ArrayList<>(2);
    if (type.equals(WorkloadKind.VOLUME_CLAIM)) {
      addStatefulSets(StoredObjects.name(object), claims);
    } else {
      addOwners(type, controllerOf(object), claims);
    }
    boolean pod = type.equals(WorkloadKind.POD);
    Value job = StoredObjects.labels(object).at(Workloads.JOB_LABEL);
    if (claims.isEmpty() && !(pod && !job.isNull())) {
      return NONE;
    }
    ObjectChange change = ObjectChange.of(request);
    // The Job controller removes its finalizer from a Pod that has already lost its owner.
    if (pod && !job.isNull() && change == ObjectChange.RELEASE) {
      addOwners(type, jobNamed(job), claims);
    }
    // No controller changes what a Pod runs.
    return pod && change == ObjectChange.SPEC ? NONE : new OwnerClaims(object, change, claims);
  }

  /** The owner reference that has {@code controller: true}; JSON null if there is none. */
  static Value controllerOf(Value object) {
    for (Value reference : object.at("metadata").at("ownerReferences").items()) {
      if (reference.at("controller") == BoolValue.TRUE) {
        return reference;
      }
    }
    return NullValue.NULL;
  }

  private static Value jobNamed(Value name) {
    ObjectType job = WorkloadKind.JOB.type();
    return MapValue.builder()
        .put("apiVersion", job.apiVersion())
        .put("kind", job.kind())
        .put("name", name)
        .build();
  }

  private static void addOwners(ObjectType type, Value reference, List<Claim> claims) {
    WorkloadKind maker = reference.isNull() ? null : WorkloadKind.of(reference);
    if (maker == null || !maker.ownedTypes().contains(type)) {
      return;
    }
    String name = reference.at("name").text();
    claims.add(new Claim(maker, name, maker, reference));
    WorkloadKind parent = maker.parent();
    int suffix = name.lastIndexOf('-');
    if (parent != null && suffix > 0) {
      claims.add(new Claim(parent, name.substring(0, suffix), maker, reference));
    }
  }

  /** The name is {@code TEMPLATE-STATEFULSET-ORDINAL}, where both names may have hyphens. */
  private static void addStatefulSets(String name, List<Claim> claims) {
    int end = name.lastIndexOf('-');
    if (name.length() > MAX_NAME_LENGTH || !ORDINAL.matcher(name.substring(end + 1)).matches()) {
      return;
    }
    WorkloadKind kind = WorkloadKind.STATEFUL_SET;
    for (int at = name.indexOf('-'); at > 0 && at < end; at = name.indexOf('-', at + 1)) {
      claims.add(new Claim(kind, name.substring(at + 1, end), kind, NullValue.NULL));
    }
  }
}
