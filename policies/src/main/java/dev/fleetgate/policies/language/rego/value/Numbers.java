package dev.fleetgate.policies.language.rego.value;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.golang.GoText;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** Parses, formats and compares numbers, whichever of the three types holds them. */
public final class Numbers {
  /** The most characters in a number, and the largest power of ten in either direction. */
  public static final int MAX_DIGITS = 10_000;

  private static final int DIGITS_OF_LONG = 18;
  private static final long EXACT_IN_DOUBLE = 1L << 53;
  private static final CharMatcher SIGN_OR_DIGIT = CharMatcher.anyOf("+-0123456789");

  private Numbers() {}

  public static Value of(BigInteger value) {
    return value.bitLength() < Long.SIZE
        ? IntValue.of(value.longValue())
        : new DecimalValue(value.toString(), new BigDecimal(value));
  }

  /**
   * A decimal literal, with its sign if it has one; null if it is malformed or beyond {@link
   * #MAX_DIGITS}.
   */
  public static @Nullable Value parse(String literal) {
    if (isShortInteger(literal)) {
      return IntValue.of(Long.parseLong(literal));
    } else if (literal.length() > MAX_DIGITS) {
      return null;
    }
    BigDecimal exact;
    try {
      exact = new BigDecimal(literal);
    } catch (NumberFormatException malformed) {
      return null;
    }
    if (Math.abs((long) exact.precision() - exact.scale()) > MAX_DIGITS) {
      return null;
    }
    if (exact.scale() == 0 && exact.precision() <= DIGITS_OF_LONG + 1) {
      long whole = exact.longValue();
      if (Long.toString(whole).equals(literal)) {
        return IntValue.of(whole);
      }
    }
    return new DecimalValue(literal, exact);
  }

  /** Whether it is a positive integer that fits a long, spelt in the usual way. */
  public static boolean isShortInteger(String text) {
    if (text.isEmpty() || text.length() > DIGITS_OF_LONG || text.charAt(0) == '0') {
      return false;
    }
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return true;
  }

  /** Parses a well-formed number at request time. One that is too long ends the evaluation. */
  public static Value parse(String literal, RegoMeter meter) {
    long length = Math.min(literal.length(), MAX_DIGITS);
    meter.work(4 + length / 2 + length * length / 1000);
    meter.allocateText(2 * length);
    Value number = parse(literal);
    if (number == null) {
      throw tooLong();
    }
    return number;
  }

  /** An error rather than undefined, which would let a huge number slip past a policy's limit. */
  public static BudgetExceeded tooLong() {
    return new BudgetExceeded("a number has more than " + MAX_DIGITS + " digits");
  }

  /** A double is spelt as Go's JSON encoder does, since that is how it would have reached OPA. */
  public static String spelling(Value number) {
    if (number instanceof IntValue whole) {
      return Long.toString(whole.value());
    } else if (number instanceof DoubleValue real) {
      double size = Math.abs(real.value());
      return size == 0 || size < 1e-6 || size >= 1e21
          ? GoText.number(real.value()).replace("e-0", "e-")
          : GoText.shortest(real.value()).toPlainString();
    }
    return ((DecimalValue) number).spelling();
  }

  public static BigDecimal exact(Value number) {
    if (number instanceof IntValue whole) {
      return BigDecimal.valueOf(whole.value());
    }
    return number instanceof DoubleValue real
        ? GoText.shortest(real.value())
        : ((DecimalValue) number).exact();
  }

  /** The value, if it is a number that is spelt as an integer of 64 bits; {@code 1.0} is not. */
  public static @Nullable IntValue asInteger(Value value) {
    if (value instanceof IntValue whole) {
      return whole;
    } else if (value instanceof DoubleValue real) {
      long whole = (long) real.value();
      return whole == real.value() && Math.abs(real.value()) < 0x1p63
          ? IntValue.of(exact(real).longValue())
          : null;
    } else if (value instanceof DecimalValue decimal && decimal.exact().scale() == 0) {
      String spelling = decimal.spelling();
      BigInteger whole = decimal.exact().unscaledValue();
      return whole.bitLength() < Long.SIZE
              && spelling.length() <= 2 * DIGITS_OF_LONG
              && isPlainInteger(spelling)
          ? IntValue.of(whole.longValue())
          : null;
    }
    return null;
  }

  public static boolean isPlainInteger(String spelling) {
    return SIGN_OR_DIGIT.matchesAllOf(spelling);
  }

  static int compare(Value left, Value right, RegoMeter meter) {
    if (fitsDouble(left) && fitsDouble(right)) {
      double first = toDouble(left);
      double second = toDouble(right);
      return first < second ? -1 : first > second ? 1 : 0;
    }
    BigDecimal first = exact(left);
    BigDecimal second = exact(right);
    meter.work(4L + first.precision() + second.precision());
    return first.compareTo(second);
  }

  private static boolean fitsDouble(Value number) {
    return number instanceof DoubleValue
        || (number instanceof IntValue whole
            && whole.value() > -EXACT_IN_DOUBLE
            && whole.value() < EXACT_IN_DOUBLE);
  }

  private static double toDouble(Value number) {
    return number instanceof IntValue whole
        ? (double) whole.value()
        : ((DoubleValue) number).value();
  }
}
