package dev.fleetgate.policies.dialect.gatekeeper.mutation;

import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Replaces a value with a constant, or with the object's name or namespace. */
record Assignment(Function<MapValue, Value> source) implements FieldEdit {
  static EditAction read(Field assign) {
    assign.keys("value", "fromMetadata", "externalData");
    Field fromMetadata = assign.get("fromMetadata").keys("field");
    Field external = assign.get("externalData");
    if (Stream.of(assign.get("value"), fromMetadata, external).filter(Field::present).count()
        != 1) {
      assign.error("needs exactly one of value, fromMetadata and externalData");
    }
    if (external.present()) {
      return ExternalAssignment.read(external);
    }
    if (fromMetadata.present()) {
      String field = fromMetadata.get("field").required().oneOf(List.of("name", "namespace"));
      return new Assignment(object -> new StringValue(object.at("metadata").at(field).text()));
    }
    Value constant = assign.get("value").value();
    return new Assignment(object -> constant);
  }

  @Override
  public Value apply(@Nullable Value current, MapValue object, Steps steps) {
    Value value = source.apply(object);
    ValueMeasurements.charge(value, steps);
    return current != null && value.equals(current) ? current : value;
  }

  @Override
  public @Nullable String shape() {
    return null;
  }
}
