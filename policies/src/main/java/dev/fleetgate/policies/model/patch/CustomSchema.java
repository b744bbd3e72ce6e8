package dev.fleetgate.policies.model.patch;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/** A view of one node of a CustomResourceDefinition's {@code openAPIV3Schema}. */
final class CustomSchema extends Schema {
  private final Value node;
  private final boolean isResource;
  private final boolean preservesUnknown;

  private CustomSchema(Value node, boolean isResource, boolean underPreserved) {
    this.node = node;
    this.isResource = isResource;
    // For merging, unlike pruning, it holds for every declared field below as well.
    this.preservesUnknown =
        underPreserved || node.at("x-kubernetes-preserve-unknown-fields") == BoolValue.TRUE;
  }

  static Schema root(Value openApiSchema) {
    return new CustomSchema(openApiSchema, true, openApiSchema.isNull());
  }

  private Schema child(Value child) {
    boolean embedded = child.at("x-kubernetes-embedded-resource") == BoolValue.TRUE;
    return new CustomSchema(child, embedded, preservesUnknown);
  }

  @Override
  public Shape shape() {
    return switch (node.at("type").text()) {
      case "object" -> Shape.MAP;
      case "array" -> Shape.LIST;
      case "integer", "number" -> Shape.NUMBER;
      case "boolean" -> Shape.BOOLEAN;
      case "string" -> {
        String format = node.at("format").text();
        yield format.isEmpty() || format.equals("byte") ? Shape.STRING : Shape.SCALAR;
      }
      default -> Shape.ANY;
    };
  }

  @Override
  boolean isAtomicMap() {
    return node.at("x-kubernetes-map-type").text().equals("atomic");
  }

  @Override
  @Nullable Schema field(String name) {
    if (isResource && name.equals("metadata")) {
      return BuiltInSchemas.load().objectMeta();
    }
    if (isResource && (name.equals("apiVersion") || name.equals("kind"))) {
      return BuiltInSchema.STRING;
    }
    return node.at("properties").at(name) instanceof MapValue field ? child(field) : null;
  }

  @Override
  public @Nullable Schema otherMembers() {
    Value additional = node.at("additionalProperties");
    if (additional instanceof MapValue) {
      return child(additional);
    }
    if (additional instanceof BoolValue allowed) {
      return allowed.value() ? BuiltInSchema.UNTYPED_GRANULAR : null;
    }
    boolean declaresFields =
        isResource || (node.at("properties") instanceof MapValue fields && fields.size() > 0);
    return preservesUnknown || !declaresFields ? BuiltInSchema.UNTYPED_GRANULAR : null;
  }

  @Override
  public Schema items() {
    return node.at("items") instanceof MapValue items ? child(items) : BuiltInSchema.UNTYPED_ATOMIC;
  }

  @Override
  @Nullable ListKeys listKeys() {
    return switch (node.at("x-kubernetes-list-type").text()) {
      case "set" -> ListKeys.SET;
      case "map" -> {
        Value fields = node.at("items").at("properties");
        MapValue.Builder defaults = MapValue.builder();
        for (Value key : node.at("x-kubernetes-list-map-keys").items()) {
          defaults.put(key.text(), fields.at(key.text()).at("default"));
        }
        yield new ListKeys(defaults.build());
      }
      default -> null;
    };
  }

  @Override
  boolean omits(Value value) {
    return value.isNull()
        ? node.at("nullable") != BoolValue.TRUE
        : value.equals(ListValue.EMPTY) && listKeys() != null;
  }
}
