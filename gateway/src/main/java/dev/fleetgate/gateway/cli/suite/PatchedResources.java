package dev.fleetgate.gateway.cli.suite;

import dev.fleetgate.policies.model.patch.Diff;
import dev.fleetgate.policies.model.patch.JsonEquality;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;

/** Compares a mutated object with the one that a Kyverno test expects. */
final class PatchedResources {
  private static final int MAX_DIFFERENCES = 10;
  private static final int MAX_VALUE_LENGTH = 200;

  private PatchedResources() {}

  /** One line for each difference. Nulls, empty maps and empty lists do not count. */
  static List<String> differences(Value expected, Value actual) {
    Value wanted = withoutEmpty(expected);
    Value got = withoutEmpty(actual);
    return Diff.between(wanted, got, Steps.unlimited()).items().stream()
        .limit(MAX_DIFFERENCES)
        .map(PatchedResources::describe)
        .toList();
  }

  private static String describe(Value operation) {
    String path = operation.at("path").text();
    String value = Texts.cut(Json.text(operation.at("value")), MAX_VALUE_LENGTH);
    return switch (operation.at("op").text()) {
      case "remove" -> "the patched resource lacks " + path;
      case "add" -> "the patched resource also has " + path + ": " + value;
      default -> "the patched resource differs at " + path + ", where it has " + value;
    };
  }

  private static Value withoutEmpty(Value value) {
    if (value instanceof ListValue list) {
      List<Value> kept =
          list.items().stream()
              .map(PatchedResources::withoutEmpty)
              .filter(item -> !item.isNull())
              .toList();
      return kept.isEmpty() ? NullValue.NULL : ListValue.copyOf(kept);
    }
    if (value instanceof MapValue map) {
      MapValue.Builder members = MapValue.builder();
      map.forEach((key, member) -> members.put(key, withoutEmpty(member)));
      MapValue kept = members.build().filter(member -> !member.isNull());
      return kept.size() == 0 ? NullValue.NULL : kept;
    }
    return JsonEquality.canonical(value);
  }
}
