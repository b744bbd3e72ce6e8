package dev.fleetgate.policies.cel.runtime;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.value.BoolValue;
import dev.fleetgate.policies.value.DoubleValue;
import dev.fleetgate.policies.value.IntValue;
import dev.fleetgate.policies.value.StringValue;
import dev.fleetgate.policies.value.Value;
import java.math.BigDecimal;
import java.util.HexFormat;
import tools.jackson.core.io.NumberOutput;

/** Writes and trims text as Go's standard library does. */
public final class GoText {
  private static final String ESCAPED = "\u0007\b\f\n\r\t\u000b\\\"";
  private static final String ESCAPE_LETTERS = "abfnrtv\\\"";
  private static final int LONGEST_EXCERPT = 1024;

  private GoText() {}

  /** The {@code %g} form. */
  public static String number(double value) {
    if (!Double.isFinite(value)) {
      return Double.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
    }
    String sign = Math.copySign(1, value) < 0 ? "-" : "";
    BigDecimal decimal = shortest(Math.abs(value));
    int exponent = decimal.precision() - decimal.scale() - 1;
    if (exponent >= -4 && exponent < 6) {
      return sign + decimal.toPlainString();
    }
    return sign
        + decimal.movePointLeft(exponent).stripTrailingZeros().toPlainString()
        + (exponent < 0 ? "e-" : "e+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }

  /** The fewest digits that read back as the value, which Java 17 does not always find. */
  public static BigDecimal shortest(double value) {
    return new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
  }

  /** The {@code %q} form. */
  public static String quote(String text) {
    return quote(text, true);
  }

  /** In double quotes, with the characters escaped that have a letter for it. */
  public static String quote(String text, boolean escapeUnprintable) {
    StringBuilder out = new StringBuilder(text.length() + 2).append('"');
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      i += Character.charCount(point);
      int escape = ESCAPED.indexOf(point);
      if (escape >= 0) {
        out.append('\\').append(ESCAPE_LETTERS.charAt(escape));
      } else if (!escapeUnprintable || isPrintable(point)) {
        out.appendCodePoint(point);
      } else {
        out.append(point < 0x80 ? "\\x" : point < 0x10000 ? "\\u" : "\\U");
        out.append(HexFormat.of().toHexDigits(point, point < 0x80 ? 2 : point < 0x10000 ? 4 : 8));
      }
    }
    return out.append('"').toString();
  }

  /** Quotes input for an error message, which must not grow with it. */
  public static String excerpt(String text) {
    return quote(shorten(text));
  }

  /** A scalar as an error message names it; of anything else, the type. */
  public static String brief(Value value) {
    if (value instanceof StringValue text) {
      return shorten(text.value());
    } else if (value instanceof IntValue number) {
      return Long.toString(number.value());
    } else if (value instanceof UintValue number) {
      return Long.toUnsignedString(number.bits());
    } else if (value instanceof DoubleValue number) {
      return number(number.value());
    }
    return value instanceof BoolValue bool
        ? Boolean.toString(bool.value())
        : TypeValue.of(value).name();
  }

  public static String trim(String text) {
    return CharMatcher.whitespace().trimFrom(text);
  }

  private static String shorten(String text) {
    return text.length() <= LONGEST_EXCERPT ? text : text.substring(0, LONGEST_EXCERPT) + "...";
  }

  private static boolean isPrintable(int point) {
    return switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.PRIVATE_USE,
          Character.SURROGATE,
          Character.UNASSIGNED,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      case Character.SPACE_SEPARATOR -> point == ' ';
      default -> true;
    };
  }
}
