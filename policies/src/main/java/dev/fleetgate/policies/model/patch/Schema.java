package dev.fleetgate.policies.model.patch;

import dev.fleetgate.policies.model.value.Value;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The part of a value's schema that decoding and merging need. Immutable, and safe on any thread.
 */
public abstract sealed class Schema permits BuiltInSchema, CustomSchema {
  public static final String QUANTITY = "quantity";

  Schema() {}

  /**
   * The schema of one version of a CustomResourceDefinition; empty if it has no such version.
   * Nothing is converted: the definition is read as far as a merge needs it.
   */
  public static Optional<Schema> ofCustomResource(Value customResourceDefinition, String version) {
    for (Value candidate : customResourceDefinition.at("spec").at("versions").items()) {
      if (candidate.at("name").text().equals(version)) {
        return Optional.of(CustomSchema.root(candidate.at("schema").at("openAPIV3Schema")));
      }
    }
    return Optional.empty();
  }

  /** A built-in struct's name, such as {@code core.v1.Pod}, or {@link #QUANTITY}; else empty. */
  public String typeName() {
    return "";
  }

  public abstract Shape shape();

  /** Whether a map of this type is only ever replaced whole. */
  abstract boolean isAtomicMap();

  /** The type of a member that a map declares by name. */
  abstract @Nullable Schema field(String name);

  /** The type of a map's other members; null if it may have none. */
  public abstract @Nullable Schema otherMembers();

  public abstract Schema items();

  /** What tells a list's items apart; null if the list is only ever replaced whole. */
  abstract @Nullable ListKeys listKeys();

  /** Whether the API server leaves a field of this type out when a merge gives it this value. */
  boolean omits(Value value) {
    return false;
  }

  public final @Nullable Schema member(String name) {
    Schema field = field(name);
    return field == null ? otherMembers() : field;
  }

  /** The JSON types that a value may have. */
  public enum Shape {
    STRING,
    NUMBER,
    BOOLEAN,
    SCALAR,
    LIST,
    MAP,
    ANY;

    boolean allowsMap() {
      return this == MAP || this == ANY;
    }

    boolean allowsList() {
      return this == LIST || this == ANY;
    }
  }
}
