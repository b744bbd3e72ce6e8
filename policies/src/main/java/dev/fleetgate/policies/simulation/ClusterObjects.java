package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.FactReader;
import java.util.List;

/** The objects that the admission plugins read. */
record ClusterObjects(FactReader facts) {
  static final ObjectType LIMIT_RANGE = new ObjectType("v1", "LimitRange");
  static final ObjectType SERVICE_ACCOUNT = new ObjectType("v1", "ServiceAccount");
  static final ObjectType PRIORITY_CLASS = new ObjectType("scheduling.k8s.io/v1", "PriorityClass");
  static final ObjectType RUNTIME_CLASS = new ObjectType("node.k8s.io/v1", "RuntimeClass");
  static final ObjectType STORAGE_CLASS = new ObjectType("storage.k8s.io/v1", "StorageClass");
  static final ObjectType INGRESS_CLASS = new ObjectType("networking.k8s.io/v1", "IngressClass");

  /** JSON null if there is none. */
  Value get(ObjectType type, String namespace, String name) {
    Value found = facts.read(new FactKey.Named(type, namespace, name));
    return found == null ? NullValue.NULL : found;
  }

  List<Value> list(ObjectType type, String namespace) {
    Value found = facts.read(new FactKey.Selected(type, namespace, LabelSelector.EVERYTHING));
    return found == null ? List.of() : found.items();
  }

  /**
   * Whether a ServiceAccount that is not found is really missing. Every running cluster has this
   * one, so a snapshot without it was written without ServiceAccounts.
   */
  boolean holdsServiceAccounts() {
    return !get(SERVICE_ACCOUNT, "default", "default").isNull();
  }

  /** As {@link #holdsServiceAccounts}, for PriorityClasses and RuntimeClasses. */
  boolean holdsClasses() {
    return !get(PRIORITY_CLASS, "", "system-node-critical").isNull();
  }
}
