package dev.fleetgate.policies.model.patch;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A type from the table of {@link BuiltInSchemas}, or that of a value without a schema. */
final class BuiltInSchema extends Schema {
  static final Schema STRING = scalar(Shape.STRING);

  /** Any value. Its maps are merged member by member, and its lists replaced whole. */
  static final Schema UNTYPED_GRANULAR = scalar(Shape.ANY);

  /** Any value. Its maps are replaced whole too. */
  static final Schema UNTYPED_ATOMIC = scalar(Shape.ANY).withAtomicMap(true);

  private final String typeName;
  private final Shape shape;
  private final boolean atomicMap;
  private final Map<String, Schema> fields;
  private final @Nullable Schema elements;
  private final @Nullable ListKeys keys;

  private BuiltInSchema(
      String typeName,
      Shape shape,
      boolean atomicMap,
      Map<String, Schema> fields,
      @Nullable Schema elements,
      @Nullable ListKeys keys) {
    this.typeName = typeName;
    this.shape = shape;
    this.atomicMap = atomicMap;
    this.fields = fields;
    this.elements = elements;
    this.keys = keys;
  }

  static BuiltInSchema scalar(Shape shape) {
    return new BuiltInSchema("", shape, false, Map.of(), null, null);
  }

  static BuiltInSchema quantity() {
    return new BuiltInSchema(QUANTITY, Shape.SCALAR, false, Map.of(), null, null);
  }

  /** The fields are not copied: types refer to each other, so the table fills them in later. */
  static BuiltInSchema struct(String name, Map<String, Schema> fields, boolean atomic) {
    return new BuiltInSchema(name, Shape.MAP, atomic, fields, null, null);
  }

  static BuiltInSchema map(Schema values) {
    return new BuiltInSchema("", Shape.MAP, false, Map.of(), values, null);
  }

  static BuiltInSchema list(Schema items, @Nullable ListKeys keys) {
    return new BuiltInSchema("", Shape.LIST, false, Map.of(), items, keys);
  }

  static boolean isUntyped(Schema schema) {
    return schema instanceof BuiltInSchema type && type.shape == Shape.ANY;
  }

  BuiltInSchema withAtomicMap(boolean atomic) {
    return new BuiltInSchema(typeName, shape, atomic, fields, elements, keys);
  }

  @Override
  public String typeName() {
    return typeName;
  }

  @Override
  public Shape shape() {
    return shape;
  }

  @Override
  boolean isAtomicMap() {
    return atomicMap;
  }

  @Override
  @Nullable Schema field(String name) {
    return fields.get(name);
  }

  @Override
  public @Nullable Schema otherMembers() {
    return isUntyped(this) ? this : elements;
  }

  @Override
  public Schema items() {
    return elements == null ? UNTYPED_ATOMIC : elements;
  }

  @Override
  @Nullable ListKeys listKeys() {
    return keys;
  }

  /** An empty struct, such as {@code emptyDir}, has a meaning; an empty list or map has none. */
  @Override
  boolean omits(Value value) {
    if (value.equals(MapValue.EMPTY)) {
      return elements != null && !isUntyped(elements);
    }
    return !isUntyped(this) && (value.isNull() || value.equals(ListValue.EMPTY));
  }
}
