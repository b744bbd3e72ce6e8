package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import java.util.Optional;

/** What one manifest compiles to. */
public sealed interface PolicyPart {
  /** The kind and name by which a binding finds its definition. */
  record Id(String kind, String name) {
    @Override
    public String toString() {
      return kind + " \"" + name + "\"";
    }
  }

  /** The checks, compiled once however many bindings and clusters use them. */
  non-sealed interface Definition extends PolicyPart {
    Id id();

    /** The type of the set's plain objects that it may take as params. */
    default Optional<ObjectType> paramType() {
      return Optional.empty();
    }
  }

  /** Says where, and with which parameters, a definition applies. The two make a policy. */
  non-sealed interface Binding extends PolicyPart {
    Id definition();

    /** Whether a missing definition is an error, and not only a warning. */
    default boolean needsDefinition() {
      return false;
    }

    Policy bind(Definition definition, LinkContext context);
  }

  /** A policy in one piece. */
  non-sealed interface Standalone extends PolicyPart {
    /** Empty if it is to have no effect. */
    Optional<Policy> link(LinkContext context);

    /** The type of the set's plain objects that it may take as params. */
    default Optional<ObjectType> paramType() {
      return Optional.empty();
    }
  }

  /** No policy, but something that policies look up when they are linked. */
  non-sealed interface Setting extends PolicyPart {}
}
