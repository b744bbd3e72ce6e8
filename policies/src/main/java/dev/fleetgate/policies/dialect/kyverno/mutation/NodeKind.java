package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/** What a value is to kustomize, which works on YAML nodes and compares scalars by their text. */
enum NodeKind {
  MAPPING("MappingNode"),
  SEQUENCE("SequenceNode"),
  SCALAR("ScalarNode");

  private final String label;

  NodeKind(String label) {
    this.label = label;
  }

  static NodeKind of(Value value) {
    if (value instanceof MapValue) {
      return MAPPING;
    }
    return value instanceof ListValue ? SEQUENCE : SCALAR;
  }

  /** A scalar as it is written, without quotes. Empty for a map or list. */
  static String textOf(Value value) {
    return value instanceof StringValue || of(value) != SCALAR ? value.text() : Json.text(value);
  }

  /** Whether it is missing, null, or a map or list with nothing in it. */
  static boolean isBlank(@Nullable Value value) {
    return value == null
        || value.isNull()
        || (value instanceof MapValue map && map.size() == 0)
        || (value instanceof ListValue list && list.size() == 0);
  }

  /** A missing value and null pass as any kind. */
  void require(@Nullable Value value) throws PatchException {
    if (value != null && !value.isNull() && of(value) != this) {
      throw mismatch(of(value));
    }
  }

  PatchException mismatch(NodeKind actual) {
    return new PatchException("wrong node kind: expected " + label + " but got " + actual.label);
  }
}
