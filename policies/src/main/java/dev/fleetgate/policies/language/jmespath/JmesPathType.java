package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.function.Predicate;

/** What a parameter of a function accepts. */
enum JmesPathType {
  ANY("any value"),
  STRING("a string"),
  NUMBER("a number"),
  STRING_OR_NUMBER("a string or a number"),
  ARRAY("an array"),
  OBJECT("an object"),
  ARRAY_OR_STRING("an array or a string"),
  ARRAY_OR_OBJECT("an array or an object"),
  SIZED("a string, an array or an object"),
  NUMBERS("an array of numbers"),
  STRINGS("an array of strings"),
  SORTABLE("an array of numbers or of strings"),
  EXPRESSION("an expression that starts with &");

  final String description;

  JmesPathType(String description) {
    this.description = description;
  }

  boolean accepts(JmesPathNode node, Value value, JmesPathContext context) {
    boolean string = value instanceof StringValue;
    boolean array = value instanceof ListValue;
    boolean reference = node instanceof JmesPathNode.Reference;
    boolean object = value instanceof MapValue && !reference;
    return switch (this) {
      case ANY -> true;
      case STRING -> string;
      case NUMBER -> JmesPathValues.isNumber(value);
      case STRING_OR_NUMBER -> string || JmesPathValues.isNumber(value);
      case ARRAY -> array;
      case OBJECT -> object;
      case ARRAY_OR_STRING -> array || string;
      case ARRAY_OR_OBJECT -> array || object;
      case SIZED -> string || array || object;
      case NUMBERS -> array && all(value, JmesPathValues::isNumber, context);
      case STRINGS -> array && all(value, StringValue.class::isInstance, context);
      case SORTABLE ->
          NUMBERS.accepts(node, value, context) || STRINGS.accepts(node, value, context);
      case EXPRESSION -> reference;
    };
  }

  private static boolean all(Value list, Predicate<Value> test, JmesPathContext context) {
    context.work(list.items().size());
    return list.items().stream().allMatch(test);
  }
}
