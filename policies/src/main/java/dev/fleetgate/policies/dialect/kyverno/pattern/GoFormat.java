package dev.fleetgate.policies.dialect.kyverno.pattern;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.GoText;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Writes values as Go's {@code fmt} writes decoded JSON. */
public final class GoFormat {
  private static final int QUOTE_LENGTH = 1000;

  private GoFormat() {}

  /** The {@code %v} form. */
  public static String sprint(Value value, Steps steps) {
    if (value instanceof StringValue text) {
      return text.value();
    }
    StringBuilder out = new StringBuilder();
    append(value, out, Integer.MAX_VALUE, steps);
    return out.toString();
  }

  /** The start of the {@code %v} form, for a message, which must not grow with the object. */
  static String quoted(Value value) {
    StringBuilder out = new StringBuilder();
    append(value, out, QUOTE_LENGTH, Steps.unlimited());
    return out.length() > QUOTE_LENGTH
        ? Texts.cut(out.toString(), QUOTE_LENGTH) + "..."
        : out.toString();
  }

  /** The {@code %T} form. */
  static String typeOf(Value value) {
    if (value instanceof MapValue) {
      return "map[string]interface {}";
    } else if (value instanceof ListValue) {
      return "[]interface {}";
    } else if (value instanceof IntValue) {
      return "int64";
    } else if (value instanceof DoubleValue) {
      return "float64";
    } else if (value instanceof BoolValue) {
      return "bool";
    }
    return value.isNull() ? "<nil>" : "string";
  }

  /** The {@code %f} form. */
  static String fixed(double value) {
    return Double.isFinite(value)
        ? new BigDecimal(value).setScale(6, RoundingMode.HALF_EVEN).toPlainString()
        : GoText.number(value);
  }

  /** The {@code %E} form, with the fewest digits that read back as the value. */
  static String scientific(double value) {
    if (!Double.isFinite(value)) {
      return GoText.number(value);
    }
    BigDecimal digits = GoText.shortest(Math.abs(value));
    int exponent = digits.precision() - digits.scale() - 1;
    return (Math.copySign(1, value) < 0 ? "-" : "")
        + digits.movePointLeft(exponent).stripTrailingZeros().toPlainString()
        + (exponent < 0 ? "E-" : "E+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }

  private static void append(Value value, StringBuilder out, int limit, Steps steps) {
    steps.take(2 + value.text().length() / 10);
    if (value instanceof MapValue map) {
      out.append("map[");
      for (int rank = 0; rank < map.size() && out.length() <= limit; rank++) {
        int position = map.positionOfRank(rank);
        steps.take(map.keyAt(position).length() / 10);
        out.append(rank == 0 ? "" : " ").append(map.keyAt(position)).append(':');
        append(map.valueAt(position), out, limit, steps);
      }
      out.append(']');
    } else if (value instanceof ListValue list) {
      out.append('[');
      for (int i = 0; i < list.size() && out.length() <= limit; i++) {
        append(list.get(i), out.append(i == 0 ? "" : " "), limit, steps);
      }
      out.append(']');
    } else if (value instanceof IntValue number) {
      out.append(number.value());
    } else if (value instanceof DoubleValue number) {
      steps.take(20);
      out.append(GoText.number(number.value()));
    } else if (value instanceof BoolValue flag) {
      out.append(flag.value());
    } else {
      out.append(value.isNull() ? "<nil>" : value.text());
    }
  }
}
