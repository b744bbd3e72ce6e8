package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.patch.BuiltInSchemas;
import dev.fleetgate.policies.model.patch.Schema;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Reads a built-in object as the API server reads it into Go, and writes it as a webhook gets it:
 * without unknown fields and most zero values, with every struct that is no pointer, and with
 * quantities in their canonical form.
 */
final class GoRoundTrip {
  private static final String JSON_SCHEMA = "apiextensions.v1.JSONSchemaProps";

  /** These hold a schema or something else, so OpenAPI gives them no type. */
  private static final Set<String> NESTED_SCHEMAS =
      Set.of("items", "additionalItems", "additionalProperties");

  private static final Value NO_TEXT = new StringValue("");
  private static final Value ZERO = IntValue.of(0);

  private final boolean defaulting;
  private final boolean keepsUnknown;
  private final List<String> path = new ArrayList<>();

  private GoRoundTrip(boolean defaulting, boolean keepsUnknown) {
    this.keepsUnknown = keepsUnknown;
    this.defaulting = defaulting;
  }

  static MapValue withDefaults(MapValue object, Schema struct, boolean keepsUnknown)
      throws RejectedException {
    return new GoRoundTrip(true, keepsUnknown).struct(object, struct);
  }

  static MapValue withoutDefaults(MapValue object, Schema struct, boolean keepsUnknown)
      throws RejectedException {
    return new GoRoundTrip(false, keepsUnknown).struct(object, struct);
  }

  /** The metadata of an object whose other fields have no Go type. */
  static MapValue metadata(Value metadata) throws RejectedException {
    return (MapValue)
        new GoRoundTrip(false, false)
            .child("metadata", metadata, BuiltInSchemas.load().objectMeta());
  }

  private Value child(String step, Value value, Schema type) throws RejectedException {
    path.add(step);
    Value read =
        read(value.isNull() && type.shape() != Schema.Shape.ANY ? zero(type) : value, type);
    path.remove(path.size() - 1);
    return read;
  }

  private Value read(Value value, Schema type) throws RejectedException {
    return switch (type.shape()) {
      case STRING -> expect(StringValue.class, value, "a string");
      case BOOLEAN -> expect(BoolValue.class, value, "true or false");
      case NUMBER -> number(value);
      case SCALAR -> type.typeName().equals(Schema.QUANTITY) ? quantity(value) : value;
      case ANY -> value;
      case LIST -> list(expect(ListValue.class, value, "a list"), type.items());
      case MAP -> {
        MapValue map = expect(MapValue.class, value, "an object");
        Schema values = type.otherMembers();
        yield values == null ? struct(map, type) : map(map, values);
      }
    };
  }

  private MapValue struct(MapValue written, Schema type) throws RejectedException {
    Map<String, GoField> marks = GoField.of(type);
    MapValue.Builder fields = MapValue.builder();
    for (String name : written.keys()) {
      Value value = written.at(name);
      boolean nested =
          type.typeName().equals(JSON_SCHEMA)
              && NESTED_SCHEMAS.contains(name)
              && value instanceof MapValue;
      Schema field = nested ? type : type.member(name);
      if (field != null && !value.isNull()) {
        Value read = child(name, value, field);
        GoField mark = marks.get(name);
        if (mark == GoField.POINTER || mark == GoField.NULL_IF_UNSET || !isOmitted(read, field)) {
          fields.put(name, read);
        }
      } else if (keepsUnknown && !value.isNull()) {
        fields.put(name, value);
      }
    }
    for (Map.Entry<String, GoField> mark : marks.entrySet()) {
      Schema field = Objects.requireNonNull(type.member(mark.getKey()));
      if (mark.getValue() == GoField.ZERO_IF_UNSET
          && field.shape() == Schema.Shape.MAP
          && written.at(mark.getKey()).isNull()) {
        fields.put(mark.getKey(), struct(MapValue.EMPTY, field));
      }
    }
    MapValue struct = fields.build();
    if (defaulting) {
      struct =
          ComputedDefaults.apply(type.typeName(), ConstantDefaults.apply(type.typeName(), struct));
    }
    return withUnsetFields(struct, type, marks);
  }

  private static MapValue withUnsetFields(
      MapValue struct, Schema type, Map<String, GoField> marks) {
    MapValue whole = struct;
    for (Map.Entry<String, GoField> mark : marks.entrySet()) {
      String name = mark.getKey();
      if (mark.getValue() != GoField.POINTER && whole.get(name) == null) {
        Schema field = Objects.requireNonNull(type.member(name));
        whole =
            whole.with(
                name, mark.getValue() == GoField.NULL_IF_UNSET ? NullValue.NULL : zero(field));
      }
    }
    return whole;
  }

  /** A null member is dropped, as {@code kubectl apply} drops it. */
  private MapValue map(MapValue written, Schema values) throws RejectedException {
    MapValue.Builder members = MapValue.builder();
    for (int i = 0; i < written.size(); i++) {
      if (!written.valueAt(i).isNull()) {
        members.put(written.keyAt(i), child(written.keyAt(i), written.valueAt(i), values));
      }
    }
    boolean resourceList = defaulting && values.typeName().equals(Schema.QUANTITY);
    return resourceList ? ResourceLists.roundedToMillis(members.build()) : members.build();
  }

  private ListValue list(ListValue written, Schema items) throws RejectedException {
    Value[] read = new Value[written.size()];
    for (int i = 0; i < read.length; i++) {
      read[i] = child("[" + i + "]", written.get(i), items);
    }
    return ListValue.of(read);
  }

  private Value number(Value value) throws RejectedException {
    if (value instanceof DoubleValue number) {
      long whole = (long) number.value();
      return (double) whole == number.value() ? IntValue.of(whole) : value;
    }
    return expect(IntValue.class, value, "a number");
  }

  private Value quantity(Value value) throws RejectedException {
    String canonical = ResourceLists.canonical(value);
    if (canonical == null) {
      throw mustBe("a quantity, such as 500m or 2Gi");
    }
    return new StringValue(canonical);
  }

  private static boolean isOmitted(Value value, Schema type) {
    return switch (type.shape()) {
      case STRING, NUMBER, BOOLEAN, LIST -> value.equals(zero(type));
      case MAP -> {
        // OpenAPI describes a struct without fields as a map of anything.
        Schema values = type.otherMembers();
        yield values != null && values.shape() != Schema.Shape.ANY && value.equals(MapValue.EMPTY);
      }
      case SCALAR, ANY -> false;
    };
  }

  private static Value zero(Schema type) {
    return switch (type.shape()) {
      case STRING -> NO_TEXT;
      case BOOLEAN -> BoolValue.FALSE;
      case NUMBER, ANY -> ZERO;
      case SCALAR -> new StringValue("0");
      case LIST -> ListValue.EMPTY;
      case MAP -> MapValue.EMPTY;
    };
  }

  private <T extends Value> T expect(Class<T> type, Value value, String what)
      throws RejectedException {
    if (!type.isInstance(value)) {
      throw mustBe(what);
    }
    return type.cast(value);
  }

  /** The value is not quoted, since it may be a Secret's. */
  private RejectedException mustBe(String what) {
    String field = Excerpts.shorten(String.join(".", path).replace(".[", "["));
    return new RejectedException("cannot decode the object: " + field + " must be " + what);
  }
}
