package dev.fleetgate.policies.policy;

import dev.fleetgate.policies.kubernetes.ObjectType;
import dev.fleetgate.policies.value.MapValue;
import java.util.List;
import java.util.Optional;

/** What one manifest compiles to. A policy is a definition together with one of its bindings. */
public sealed interface Part {
  /** The kind and name by which a binding finds its definition. */
  record Id(String kind, String name) {
    @Override
    public String toString() {
      return kind + " \"" + name + "\"";
    }
  }

  /** The checks, compiled once however many bindings and clusters use them. */
  non-sealed interface Definition extends Part {
    Optional<ObjectType> paramType();
  }

  /** Says where, and with which parameters, a definition applies. */
  non-sealed interface Binding extends Part {
    Id definition();

    /** {@code objects} are those of the binding's policy set that belong to no dialect. */
    Policy bind(Definition definition, List<MapValue> objects);
  }
}
