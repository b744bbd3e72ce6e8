package dev.fleetgate.policies.model.kubernetes;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.fleetgate.policies.support.budget.StepMeter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a resource quantity, and finds the form in which Kubernetes would hold it. */
public final class Quantities {
  /** Digits past this many count only as zero or not zero, which bounds the arithmetic. */
  public static final int MAX_DIGITS = 10_000;

  private static final Pattern SYNTAX =
      Pattern.compile("([+-]?+)(0*+)([0-9]*+)(?:\\.([0-9]*+))?+([eEinumkKMGTP]*+[+-]?+[0-9]*+)");
  private static final Pattern EXPONENT = Pattern.compile("[eE]\\+?(-?[0-9]++)");
  private static final List<String> DECIMAL =
      List.of("n", "u", "m", "", "k", "M", "G", "T", "P", "E");
  private static final List<String> BINARY = List.of("Ki", "Mi", "Gi", "Ti", "Pi", "Ei");
  private static final BigDecimal LARGEST_BINARY = BigDecimal.valueOf(Long.MAX_VALUE);
  private static final int NANO_SCALE = 9;
  private static final int COMPACT_DIGITS = 18;

  private static final CharMatcher NO_DIGIT = CharMatcher.inRange('0', '9').negate();

  /** With any of these units, so many digits are compact. */
  private static final int COMMON_DIGITS = 5;

  private static final Map<String, BigDecimal> COMMON_UNITS =
      Map.of(
          "", BigDecimal.ONE,
          "m", BigDecimal.valueOf(1, 3),
          "Ki", BigDecimal.valueOf(1 << 10),
          "Mi", BigDecimal.valueOf(1 << 20),
          "Gi", BigDecimal.valueOf(1 << 30));

  /** What a text turned out to be. */
  public sealed interface Reading {}

  /**
   * A valid quantity.
   *
   * @param compact held as 64 bits and a power of ten
   */
  public record Amount(BigDecimal value, boolean compact) implements Reading {}

  /** A text that is no quantity, with Kubernetes' reason. */
  public record NotAQuantity(String reason) implements Reading {}

  private Quantities() {}

  /** The amount; null if the text is no quantity. */
  public static @Nullable BigDecimal parse(String text, StepMeter meter) {
    meter.work(1 + text.length() / 10);
    Reading reading =
        read(
            text,
            digits ->
                meter.work(2 + Math.min(digits, MAX_DIGITS) * Math.min(digits, MAX_DIGITS) / 1000));
    return reading instanceof Amount amount ? amount.value() : null;
  }

  /** {@code charge} is told the number of digits before each piece of arithmetic. */
  public static Reading read(String text, LongConsumer charge) {
    Amount usual = readCommon(text, charge);
    return usual != null ? usual : readAny(text, charge);
  }

  /** A fast path for such as 500m or 8Gi, without a regex or big numbers. Null for any other. */
  private static @Nullable Amount readCommon(String text, LongConsumer charge) {
    int digits = NO_DIGIT.indexIn(text);
    digits = digits < 0 ? text.length() : digits;
    if (digits == 0 || digits > COMMON_DIGITS || text.charAt(0) == '0') {
      return null;
    }
    BigDecimal unit = COMMON_UNITS.get(text.substring(digits));
    if (unit == null) {
      return null;
    }
    charge.accept(digits);
    return new Amount(BigDecimal.valueOf(Long.parseLong(text, 0, digits, 10)).multiply(unit), true);
  }

  private static Reading readAny(String text, LongConsumer charge) {
    Matcher parts = SYNTAX.matcher(text);
    if (text.isEmpty() || !parts.matches()) {
      return new NotAQuantity(
          "quantities must match the regular expression"
              + " '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'");
    }
    String whole = parts.group(3).isEmpty() ? "0" : parts.group(3);
    String fraction = Strings.nullToEmpty(parts.group(4));
    int binary = 10 * (BINARY.indexOf(parts.group(5)) + 1);
    Integer exponent = binary > 0 ? Integer.valueOf(0) : exponent(parts.group(5));
    if (exponent == null) {
      return new NotAQuantity("unable to parse quantity's suffix");
    }
    long scale = (long) fraction.length() - exponent;
    int digits = whole.length() + fraction.length();
    charge.accept(digits);
    String significant = "0" + CharMatcher.is('0').trimLeadingFrom(whole + fraction);
    int surplus = significant.length() - (MAX_DIGITS + 2);
    if (surplus > 0) {
      boolean exact = CharMatcher.isNot('0').indexIn(significant, MAX_DIGITS + 1) < 0;
      significant = significant.substring(0, MAX_DIGITS + 1) + (exact ? "0" : "1");
      scale -= surplus;
    }
    BigInteger unscaled = new BigInteger(parts.group(1) + significant).shiftLeft(binary);
    // Half the range is as good as all of it, and leaves room to add the digits.
    BigDecimal amount =
        new BigDecimal(
            unscaled, Ints.saturatedCast(Longs.constrainToRange(scale, -(1 << 30), 1 << 30)));
    boolean compact =
        binary > 0
            ? fraction.isEmpty() && digits + binary * 3 / 10 <= 14
            : digits <= COMPACT_DIGITS && scale <= NANO_SCALE;
    if (compact) {
      return new Amount(amount, true);
    }
    if (parts.group(2).isEmpty() && parts.group(3).isEmpty() && fraction.isEmpty()) {
      return new NotAQuantity("unable to parse numeric part of quantity");
    }
    amount = roundUpToNanos(amount, charge);
    if (binary > 0 && amount.abs().compareTo(LARGEST_BINARY) > 0) {
      amount = amount.signum() < 0 ? LARGEST_BINARY.negate() : LARGEST_BINARY;
    }
    return new Amount(amount, false);
  }

  /** Kubernetes keeps the low 32 bits of an exponent. */
  private static @Nullable Integer exponent(String suffix) {
    if (DECIMAL.contains(suffix)) {
      return 3 * DECIMAL.indexOf(suffix) - NANO_SCALE;
    }
    Matcher exponent = EXPONENT.matcher(suffix);
    Long value =
        exponent.matches() && !suffix.contains("+-") ? Longs.tryParse(exponent.group(1)) : null;
    return value == null ? null : value.intValue();
  }

  private static BigDecimal roundUpToNanos(BigDecimal amount, LongConsumer charge) {
    if (amount.signum() == 0) {
      return amount;
    }
    long magnitude = (long) amount.precision() - amount.scale();
    if (magnitude <= -NANO_SCALE) {
      return BigDecimal.valueOf(amount.signum(), NANO_SCALE);
    }
    charge.accept(magnitude + NANO_SCALE);
    return magnitude > MAX_DIGITS ? amount : amount.setScale(NANO_SCALE, RoundingMode.UP);
  }
}
