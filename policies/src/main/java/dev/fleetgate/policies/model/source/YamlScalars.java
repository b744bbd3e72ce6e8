package dev.fleetgate.policies.model.source;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.math.BigInteger;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Types an unquoted YAML scalar as kubectl does: YAML 1.1, but dates and {@code 1:30} stay text.
 */
public final class YamlScalars {
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
  private static final Set<String> TRUES =
      Set.of("y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE");
  private static final Set<String> FALSES =
      Set.of("n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE");
  private static final Pattern INTEGER =
      Pattern.compile("([-+]?)(?:0[xX](\\p{XDigit}+)|0[bB]([01]+)|0[oO]?([0-7]+)|(0|[1-9]\\d*))");
  private static final int[] RADIX_OF_GROUP = {0, 0, 16, 2, 8, 10};
  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?(\\.\\d+|\\d+(\\.\\d*)?)([eE][-+]?\\d+)?");
  private static final int MAX_NUMBER_LENGTH = 400;

  private static final Set<String> NOT_FINITE =
      Set.of(
          ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan",
          ".NaN", ".NAN");

  private YamlScalars() {}

  /** Whether Go reads it as infinity or NaN, which JSON does not have. */
  public static boolean isNotFinite(String plain) {
    return NOT_FINITE.contains(plain);
  }

  public static Value resolve(String text) {
    if (NULLS.contains(text)) {
      return NullValue.NULL;
    }
    if (TRUES.contains(text) || FALSES.contains(text)) {
      return BoolValue.of(TRUES.contains(text));
    }
    boolean numeric =
        "+-.0123456789".indexOf(text.charAt(0)) >= 0 && text.length() <= MAX_NUMBER_LENGTH;
    Value number = numeric ? number(text.replace("_", "")) : null;
    return number != null ? number : new StringValue(text);
  }

  private static @Nullable Value number(String text) {
    Matcher integer = INTEGER.matcher(text);
    if (integer.matches()) {
      int group = 2;
      while (integer.group(group) == null) {
        group++;
      }
      BigInteger whole =
          new BigInteger(integer.group(1) + integer.group(group), RADIX_OF_GROUP[group]);
      if (whole.bitLength() < Long.SIZE) {
        return new IntValue(whole.longValue());
      }
    }
    if (!DECIMAL.matcher(text).matches()) {
      return null;
    }
    double decimal = Double.parseDouble(text);
    // kubectl sends YAML as JSON, in which 2.0 is written 2.
    if (decimal == Math.rint(decimal) && Math.abs(decimal) < 0x1p63) {
      return new IntValue((long) decimal);
    }
    return Double.isInfinite(decimal) ? null : new DoubleValue(decimal);
  }
}
