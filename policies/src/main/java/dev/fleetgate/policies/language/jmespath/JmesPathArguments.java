package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoText;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import tools.jackson.core.io.NumberOutput;

/** The arguments of one call, whose types are checked, and the means to pay for its result. */
final class JmesPathArguments {
  private final String function;
  private final List<JmesPathNode> nodes;
  private final Value[] values;
  private final JmesPathContext context;

  JmesPathArguments(
      String function, List<JmesPathNode> nodes, Value[] values, JmesPathContext context) {
    this.function = function;
    this.nodes = nodes;
    this.values = values;
    this.context = context;
  }

  JmesPathContext context() {
    return context;
  }

  List<Value> all() {
    return Arrays.asList(values);
  }

  Value get(int index) {
    return values[index];
  }

  /** Pays for reading it once. */
  String string(int index) {
    String text = values[index].text();
    context.scan(text.length());
    return text;
  }

  /** Pays a step for each character, for work that is slower than a scan. */
  String parsed(int index) {
    String text = values[index].text();
    context.work(10 + text.length());
    return text;
  }

  /** A string, or a number as Kyverno spells it: with the digits of a 32-bit float. */
  String spelled(Value value) {
    if (!JmesPathValues.isNumber(value)) {
      context.scan(value.text().length());
      return value instanceof BoolValue bool ? Boolean.toString(bool.value()) : value.text();
    }
    context.work(20);
    float number = (float) JmesPathValues.toDouble(value);
    return (Float.isFinite(number) && number != 0)
        ? new BigDecimal(NumberOutput.toString(number, true)).stripTrailingZeros().toPlainString()
        : GoText.number(number);
  }

  double number(int index) {
    return JmesPathValues.toDouble(values[index]);
  }

  /** Pays for visiting each once. */
  List<Value> items(int index) {
    List<Value> items = values[index].items();
    context.work(items.size());
    return items;
  }

  MapValue object(int index) {
    return (MapValue) values[index];
  }

  JmesPathNode expression(int index) {
    return ((JmesPathNode.Reference) nodes.get(index)).expression();
  }

  /** For a result that is at most a few times as long as the arguments. */
  Value text(String result) {
    context.allocateText(result.length());
    return new StringValue(result);
  }

  Value list(List<Value> items) {
    return JmesPathValues.list(items, context);
  }

  JmesPathException error(String what) {
    return new JmesPathException("JMESPath function '" + function + "': " + what);
  }

  JmesPathException wrongType(int index, JmesPathType expected) {
    return error(
        "argument #%d must be %s, but its type is %s"
            .formatted(index + 1, expected.description, JmesPathValues.typeName(values[index])));
  }
}
