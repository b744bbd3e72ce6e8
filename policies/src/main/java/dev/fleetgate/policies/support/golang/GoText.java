package dev.fleetgate.policies.support.golang;

import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/** Writes and trims text as Go's standard library does. */
public final class GoText {
  private static final String ESCAPED = "\u0007\b\f\n\r\t\u000b\\";
  private static final String ESCAPE_LETTERS = "abfnrtv\\";

  private GoText() {}

  /** The {@code %g} form. */
  public static String number(double value) {
    if (!Double.isFinite(value)) {
      return Double.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
    }
    String sign = Math.copySign(1, value) < 0 ? "-" : "";
    return sign + general(shortest(Math.abs(value)));
  }

  /** The {@code %g} form of digits that have no sign and no trailing zeros. */
  public static String general(BigDecimal decimal) {
    int exponent = decimal.precision() - decimal.scale() - 1;
    if (exponent >= -4 && exponent < 6) {
      return decimal.toPlainString();
    }
    return decimal.movePointLeft(exponent).stripTrailingZeros().toPlainString()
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
    return quote(text, '"', escapeUnprintable ? GoText::isPrintable : point -> true);
  }

  /** Between two marks, with every character escaped that is not plain. */
  public static String quote(String text, char mark, IntPredicate plain) {
    StringBuilder out = new StringBuilder(text.length() + 2).append(mark);
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      i += Character.charCount(point);
      int escape = ESCAPED.indexOf(point);
      if (escape >= 0 || point == mark) {
        out.append('\\').append(escape >= 0 ? ESCAPE_LETTERS.charAt(escape) : mark);
      } else if (plain.test(point)) {
        out.appendCodePoint(point);
      } else if (point < 0x80 || GoBytes.isStray(point)) {
        out.append("\\x").append(HexFormat.of().toHexDigits(point, 2));
      } else {
        out.append(point < 0x10000 ? "\\u" : "\\U");
        out.append(HexFormat.of().toHexDigits(point, point < 0x10000 ? 4 : 8));
      }
    }
    return out.append(mark).toString();
  }

  public static String trim(String text) {
    return CharMatcher.whitespace().trimFrom(text);
  }

  public static boolean isPrintable(int point) {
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

  /** How Go's JSON encoder writes the character inside a string; null if it writes it as it is. */
  public static @Nullable String jsonEscape(int point) {
    int letter = "\"\\\b\f\n\r\t".indexOf(point);
    if (letter >= 0) {
      return "\\" + "\"\\bfnrt".charAt(letter);
    }
    return point < ' ' || "<>&\u2028\u2029".indexOf(point) >= 0
        ? "\\u" + HexFormat.of().toHexDigits(point, 4)
        : null;
  }
}
