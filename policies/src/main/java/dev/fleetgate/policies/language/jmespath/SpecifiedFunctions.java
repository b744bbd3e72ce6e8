package dev.fleetgate.policies.language.jmespath;

import static dev.fleetgate.policies.language.jmespath.JmesPathType.ANY;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.ARRAY;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.ARRAY_OR_STRING;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.EXPRESSION;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.NUMBER;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.NUMBERS;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.OBJECT;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.SIZED;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.SORTABLE;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.STRING;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.STRINGS;

import dev.fleetgate.policies.language.jmespath.JmesPathFunction.Trait;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoBytes;
import dev.fleetgate.policies.support.golang.GoNumbers;
import dev.fleetgate.policies.support.golang.TextSearch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** The functions of the JMESPath specification, but for {@code sum}, which Kyverno replaces. */
final class SpecifiedFunctions {
  private SpecifiedFunctions() {}

  static void define(JmesPathFunctions table) {
    table.add("abs", call -> JmesPathValues.number(Math.abs(call.number(0))), NUMBER);
    table.add("ceil", call -> JmesPathValues.number(Math.ceil(call.number(0))), NUMBER);
    table.add("floor", call -> JmesPathValues.number(Math.floor(call.number(0))), NUMBER);
    table.add("avg", SpecifiedFunctions::average, NUMBERS);
    table.add("length", SpecifiedFunctions::length, SIZED);
    table.add("contains", SpecifiedFunctions::contains, ARRAY_OR_STRING, ANY);
    table.add(
        "starts_with",
        call -> BoolValue.of(call.get(0).text().startsWith(call.string(1))),
        STRING,
        STRING);
    table.add(
        "ends_with",
        call -> BoolValue.of(call.get(0).text().endsWith(call.string(1))),
        STRING,
        STRING);
    table.add("join", SpecifiedFunctions::join, STRING, STRINGS);
    table.add("reverse", SpecifiedFunctions::reverse, ARRAY_OR_STRING);
    table.add("keys", call -> members(call, true), OBJECT);
    table.add("values", call -> members(call, false), OBJECT);
    table.add("merge", Trait.VARIADIC, SpecifiedFunctions::merge, OBJECT);
    table.add("map", call -> call.list(map(call, 0, call.items(1))), EXPRESSION, ARRAY);
    table.add("max", call -> extreme(call, call.items(0), 1), SORTABLE);
    table.add("min", call -> extreme(call, call.items(0), -1), SORTABLE);
    table.add("sort", call -> sort(call, call.items(0)), SORTABLE);
    table.add("max_by", call -> extreme(call, sortKeys(call), 1), ARRAY, EXPRESSION);
    table.add("min_by", call -> extreme(call, sortKeys(call), -1), ARRAY, EXPRESSION);
    table.add("sort_by", SpecifiedFunctions::sortBy, ARRAY, EXPRESSION);
    table.add("type", call -> call.text(JmesPathValues.typeName(call.get(0))), ANY);
    table.add(
        "to_array",
        call -> call.get(0) instanceof ListValue list ? list : call.list(call.all()),
        ANY);
    table.add("to_string", SpecifiedFunctions::toText, ANY);
    table.add("to_number", SpecifiedFunctions::toNumber, ANY);
    table.add(
        "not_null",
        Trait.VARIADIC,
        call ->
            call.all().stream().filter(each -> !each.isNull()).findFirst().orElse(NullValue.NULL),
        ANY);
  }

  private static Value average(JmesPathArguments call) {
    List<Value> items = call.items(0);
    double sum = 0;
    for (Value item : items) {
      sum += JmesPathValues.toDouble(item);
    }
    return JmesPathValues.number(sum / items.size());
  }

  private static Value length(JmesPathArguments call) {
    if (call.get(0) instanceof ListValue list) {
      return IntValue.of(list.size());
    } else if (call.get(0) instanceof MapValue map) {
      return IntValue.of(map.size());
    }
    String text = call.string(0);
    return IntValue.of(text.codePointCount(0, text.length()));
  }

  private static Value contains(JmesPathArguments call) {
    Value sought = call.get(1);
    if (call.get(0) instanceof ListValue list) {
      for (int i = 0; i < list.size(); i++) {
        if (JmesPathValues.equal(list.get(i), sought, call.context())) {
          return BoolValue.TRUE;
        }
      }
      return BoolValue.FALSE;
    }
    return BoolValue.of(
        sought instanceof StringValue
            && TextSearch.first(call.string(0), sought.text(), 0, call.context()) >= 0);
  }

  private static Value join(JmesPathArguments call) {
    String separator = call.get(0).text();
    List<String> parts = call.items(1).stream().map(Value::text).toList();
    call.context()
        .allocateText(
            parts.stream().mapToLong(part -> (long) part.length() + separator.length()).sum());
    return new StringValue(String.join(separator, parts));
  }

  private static Value reverse(JmesPathArguments call) {
    if (call.get(0) instanceof StringValue) {
      return call.text(new StringBuilder(GoBytes.wellFormed(call.string(0))).reverse().toString());
    }
    List<Value> items = new ArrayList<>(call.items(0));
    Collections.reverse(items);
    return call.list(items);
  }

  /** In the order of the keys, where Kyverno's order is random. */
  private static Value members(JmesPathArguments call, boolean keys) {
    MapValue map = call.object(0);
    JmesPathValues.payForOrder(map, call.context());
    call.context().allocateItems(map.size() * (keys ? 3L : 1L));
    Value[] items = new Value[map.size()];
    for (int rank = 0; rank < items.length; rank++) {
      int position = map.positionOfRank(rank);
      items[rank] = keys ? new StringValue(map.keyAt(position)) : map.valueAt(position);
    }
    return ListValue.of(items);
  }

  private static Value merge(JmesPathArguments call) {
    MapValue.Builder merged = MapValue.builder();
    for (int i = 0; i < call.all().size(); i++) {
      JmesPathValues.payForOrder(call.object(i), call.context());
      call.context().allocateItems(4L * call.object(i).size());
      merged.putAll(call.object(i));
    }
    return merged.build();
  }

  private static List<Value> map(JmesPathArguments call, int expression, List<Value> items) {
    JmesPathNode node = call.expression(expression);
    List<Value> results = new ArrayList<>();
    for (Value item : items) {
      results.add(node.evaluateOrNull(item, call.context()));
    }
    return results;
  }

  /** Kyverno does not evaluate the key of a single item. */
  private static List<Value> sortKeys(JmesPathArguments call) {
    List<Value> items = call.items(0);
    if (items.size() < 2) {
      return items;
    }
    List<Value> keys = map(call, 1, items);
    if (!keys.stream().allMatch(JmesPathValues::isNumber)
        && !keys.stream().allMatch(StringValue.class::isInstance)) {
      throw call.error("the keys must be all numbers or all strings");
    }
    return keys;
  }

  private static int compare(Value left, Value right, JmesPathContext context) {
    context.scan(32 + Math.min(left.text().length(), right.text().length()));
    // Adding zero makes -0 equal to 0.
    return left instanceof StringValue
        ? Texts.compare(left.text(), right.text())
        : Double.compare(JmesPathValues.toDouble(left) + 0.0, JmesPathValues.toDouble(right) + 0.0);
  }

  /** The first item of the first argument whose key is the greatest, or for -1 the least. */
  private static Value extreme(JmesPathArguments call, List<Value> keys, int sign) {
    int best = 0;
    for (int i = 1; i < keys.size(); i++) {
      if (Integer.signum(compare(keys.get(i), keys.get(best), call.context())) == sign) {
        best = i;
      }
    }
    return keys.isEmpty() ? NullValue.NULL : call.get(0).items().get(best);
  }

  private static Value sortBy(JmesPathArguments call) {
    Value sorted = sort(call, sortKeys(call));
    call.context().noteSorted(call.get(0), sorted);
    return sorted;
  }

  private static Value sort(JmesPathArguments call, List<Value> keys) {
    List<Value> items = call.get(0).items();
    call.context().allocateItems(4L * items.size());
    return ListValue.copyOf(
        IntStream.range(0, items.size())
            .boxed()
            .sorted((left, right) -> compare(keys.get(left), keys.get(right), call.context()))
            .map(items::get)
            .toList());
  }

  private static Value toText(JmesPathArguments call) {
    return call.get(0) instanceof StringValue text
        ? text
        : new StringValue(JmesPathJson.write(call.get(0), call.context()));
  }

  private static Value toNumber(JmesPathArguments call) {
    if (!(call.get(0) instanceof StringValue)) {
      return JmesPathValues.isNumber(call.get(0)) ? call.get(0) : NullValue.NULL;
    }
    OptionalDouble number = GoNumbers.parseFloat(call.parsed(0));
    return number.isPresent() ? JmesPathValues.number(number.getAsDouble()) : NullValue.NULL;
  }
}
