package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;

/** The defaults in {@code defaults.yaml}, whose head explains its notation. */
final class ConstantDefaults {
  private static final MapValue TABLE = read("defaults.yaml");

  private ConstantDefaults() {}

  static MapValue apply(String typeName, MapValue struct) {
    Value entry = TABLE.at(typeName);
    if (entry instanceof MapValue defaults) {
      return Edits.under(struct, defaults);
    }
    MapValue defaulted = struct;
    for (Value step : entry.items()) {
      if (matches(defaulted, Edits.map(step, "when"))) {
        defaulted = Edits.under(defaulted, Edits.map(step, "set"));
      }
    }
    return defaulted;
  }

  private static boolean matches(Value value, Value pattern) {
    if (pattern instanceof MapValue members) {
      return value instanceof MapValue
          && members.keys().stream().allMatch(key -> matches(value.at(key), members.at(key)));
    }
    return pattern instanceof ListValue ? value instanceof ListValue : value.equals(pattern);
  }

  private static MapValue read(String name) {
    Problems problems = new Problems();
    List<Field> documents = Documents.read(new SourceFile(name, Tables.read(name)), problems);
    if (!problems.all().isEmpty()) {
      throw new IllegalStateException(problems.all().toString());
    }
    return (MapValue) documents.get(0).value();
  }
}
