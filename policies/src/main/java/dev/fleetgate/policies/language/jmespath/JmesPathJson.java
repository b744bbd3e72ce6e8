package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoText;
import org.jspecify.annotations.Nullable;

/** Writes a value as Go's {@code json.Marshal} does: keys in order, and HTML characters escaped. */
public final class JmesPathJson {
  private final StringBuilder out = new StringBuilder();
  private final boolean inTemplate;
  private final JmesPathContext context;

  private JmesPathJson(boolean inTemplate, JmesPathContext context) {
    this.inTemplate = inTemplate;
    this.context = context;
  }

  /** Throws {@link JmesPathException} at a limit, and for a number that JSON does not have. */
  static String write(Value value, JmesPathContext context) {
    return new JmesPathJson(false, context).text(value);
  }

  /** Kyverno's templates use another encoder, which pads exponents and has fewer short escapes. */
  public static String writeInTemplate(Value value, JmesPathContext context) {
    return new JmesPathJson(true, context).text(value);
  }

  private String text(Value value) {
    value(value, 0);
    return out.toString();
  }

  private void value(Value value, int depth) {
    context.descend(depth);
    context.allocate(8);
    if (value instanceof StringValue text) {
      string(text.value());
    } else if (value instanceof ListValue list) {
      out.append('[');
      for (int i = 0; i < list.size(); i++) {
        out.append(i == 0 ? "" : ",");
        value(list.get(i), depth + 1);
      }
      out.append(']');
    } else if (value instanceof MapValue map) {
      JmesPathValues.payForOrder(map, context);
      out.append('{');
      for (int rank = 0; rank < map.size(); rank++) {
        out.append(rank == 0 ? "" : ",");
        string(map.keyAt(map.positionOfRank(rank)));
        out.append(':');
        value(map.valueAt(map.positionOfRank(rank)), depth + 1);
      }
      out.append('}');
    } else if (JmesPathValues.isNumber(value)) {
      context.allocate(16);
      number(JmesPathValues.toDouble(value));
    } else {
      out.append(value.isNull() ? "null" : value == BoolValue.TRUE ? "true" : "false");
    }
  }

  private void number(double number) {
    double size = Math.abs(number);
    if (!Double.isFinite(number)) {
      throw new JmesPathException("json: unsupported value: " + GoText.number(number));
    } else if (size == 0) {
      out.append(GoText.number(number));
    } else if (size < 1e15 && number == Math.rint(number)) {
      out.append((long) number);
    } else {
      context.work(20);
      out.append(
          (size < 1e-6 || size >= 1e21)
              ? GoText.number(number).replace("e-0", inTemplate ? "e-0" : "e-")
              : GoText.shortest(number).toPlainString());
    }
  }

  private void string(String text) {
    context.allocate(2L + text.length());
    context.work(text.length() / 4);
    out.append('"');
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      i += Character.charCount(point);
      String escape = escape(point);
      if (escape != null) {
        context.allocate(escape.length() - 1);
        out.append(escape);
      } else {
        out.appendCodePoint(point);
      }
    }
    out.append('"');
  }

  private @Nullable String escape(int point) {
    if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
      return "\\ufffd";
    }
    return inTemplate && (point == '\b' || point == '\f')
        ? "\\u000" + Integer.toHexString(point)
        : GoText.jsonEscape(point);
  }
}
