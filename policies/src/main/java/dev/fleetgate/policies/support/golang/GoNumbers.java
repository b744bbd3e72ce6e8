package dev.fleetgate.policies.support.golang;

import com.google.common.primitives.Longs;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/** Reads numbers as Go's {@code strconv} does. */
public final class GoNumbers {
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(?:[0-9]++\\.?[0-9]*+|\\.[0-9]++)(?:[eE][+-]?[0-9]++)?");
  private static final Pattern HEXADECIMAL =
      Pattern.compile("(?i)[+-]?0x(?:[0-9a-f]++\\.?[0-9a-f]*+|\\.[0-9a-f]++)p[+-]?[0-9]{1,9}");
  private static final Pattern DIGIT_SEPARATOR = Pattern.compile("(?<=[0-9])_(?=[0-9])");
  private static final Pattern INFINITE = Pattern.compile("(?i)[+-]?inf(?:inity)?");

  private GoNumbers() {}

  /** In base ten, with or without a sign. */
  public static OptionalLong parseInt(String text) {
    boolean plus = text.startsWith("+") && !text.startsWith("+-");
    Long value = Longs.tryParse(plus ? text.substring(1) : text);
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /** Empty for a number that overflows, too. */
  public static OptionalDouble parseFloat(String written) {
    String text = DIGIT_SEPARATOR.matcher(written).replaceAll("");
    if (DECIMAL.matcher(text).matches() || HEXADECIMAL.matcher(text).matches()) {
      double value = Double.parseDouble(text);
      return Double.isFinite(value) ? OptionalDouble.of(value) : OptionalDouble.empty();
    } else if (INFINITE.matcher(text).matches()) {
      return OptionalDouble.of(
          text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY);
    }
    return text.equalsIgnoreCase("nan") ? OptionalDouble.of(Double.NaN) : OptionalDouble.empty();
  }
}
