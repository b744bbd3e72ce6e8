package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.Numbers;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.RegoType;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoText;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * What OPA calculates with: a binary floating-point number with 64 bits of mantissa, rounded to
 * even. Its magnitude is {@code mantissa * 2^exponent}; the mantissa is zero or has all 64 bits.
 */
record WideFloat(boolean negative, BigInteger mantissa, int exponent) {
  private static final int PRECISION = 64;
  private static final double DIGITS_PER_BIT = Math.log10(2);
  private static final BigInteger FIVE = BigInteger.valueOf(5);

  /** Pays for reading the number and for one operation on it. */
  static WideFloat of(Value number, RegoMeter meter) {
    Undefined.unless(RegoType.of(number) == RegoType.NUMBER);
    BigDecimal exact = Numbers.exact(number);
    pay(exact.precision() + Math.abs((long) exact.scale()), meter);
    boolean negative =
        exact.signum() == 0 ? Numbers.spelling(number).startsWith("-") : exact.signum() < 0;
    return of(negative, exact);
  }

  private static WideFloat of(boolean negative, BigDecimal exact) {
    BigInteger digits = exact.unscaledValue().abs();
    if (exact.scale() == 0) {
      return rounded(negative, digits, 0);
    }
    BigInteger power = FIVE.pow(Math.abs(exact.scale()));
    return exact.scale() <= 0
        ? rounded(negative, digits.multiply(power), -exact.scale())
        : quotient(negative, digits, power, -exact.scale());
  }

  private static void pay(long digits, RegoMeter meter) {
    meter.work(10 + digits + digits * digits / 500);
  }

  private static WideFloat quotient(
      boolean negative, BigInteger dividend, BigInteger divisor, int exponent) {
    int shift = Math.max(0, PRECISION + 2 + divisor.bitLength() - dividend.bitLength());
    BigInteger[] parts = dividend.shiftLeft(shift).divideAndRemainder(divisor);
    // A remainder only matters for breaking a tie.
    BigInteger marked = parts[1].signum() == 0 ? parts[0] : parts[0].setBit(0);
    return rounded(negative, marked, exponent - shift);
  }

  private static WideFloat rounded(boolean negative, BigInteger magnitude, int exponent) {
    if (magnitude.signum() == 0) {
      return new WideFloat(negative, magnitude, 0);
    }
    int excess = magnitude.bitLength() - PRECISION;
    BigInteger kept = magnitude.shiftRight(excess);
    if (excess > 0
        && magnitude.testBit(excess - 1)
        && (kept.testBit(0) || magnitude.getLowestSetBit() < excess - 1)) {
      return rounded(negative, kept.add(BigInteger.ONE), exponent + excess);
    }
    return new WideFloat(negative, kept, exponent + excess);
  }

  WideFloat abs() {
    return new WideFloat(false, mantissa, exponent);
  }

  WideFloat negate() {
    return new WideFloat(!negative, mantissa, exponent);
  }

  WideFloat plus(WideFloat other) {
    int lowest = Math.min(exponent, other.exponent);
    BigInteger sum =
        signed()
            .shiftLeft(exponent - lowest)
            .add(other.signed().shiftLeft(other.exponent - lowest));
    return rounded(sum.signum() < 0 || (negative && other.negative), sum.abs(), lowest);
  }

  WideFloat times(WideFloat other) {
    int sum = exponent + other.exponent;
    if (Math.abs(sum) > 4 * Numbers.MAX_DIGITS) {
      throw Numbers.tooLong();
    }
    return rounded(negative != other.negative, mantissa.multiply(other.mantissa), sum);
  }

  WideFloat over(WideFloat other) {
    Undefined.unless(other.mantissa.signum() != 0);
    return quotient(
        negative != other.negative, mantissa, other.mantissa, exponent - other.exponent);
  }

  boolean isWhole() {
    return mantissa.signum() == 0 || mantissa.getLowestSetBit() + exponent >= 0;
  }

  BigInteger truncate() {
    BigInteger magnitude = mantissa.shiftLeft(exponent);
    return negative ? magnitude.negate() : magnitude;
  }

  private BigInteger signed() {
    return negative ? mantissa.negate() : mantissa;
  }

  /** With the fewest digits that tell it from its neighbours. */
  Value toValue(RegoMeter meter) {
    pay(2L * (PRECISION + Math.abs(exponent)), meter);
    String text;
    if (isWhole()) {
      text = exponent < 0 ? truncate().abs().toString() : shortest().toPlainString();
    } else {
      text = GoText.general(shortest());
    }
    return Numbers.parse(negative ? "-" + text : text, meter);
  }

  private BigDecimal shortest() {
    if (mantissa.signum() == 0) {
      return BigDecimal.ZERO;
    }
    // At first the decimals lie so far apart that at most one of them reads back as this number.
    for (int scale = (int) Math.floor(-exponent * DIGITS_PER_BIT); ; scale++) {
      BigInteger digits = digitsAt(scale);
      if (digits != null) {
        return new BigDecimal(digits, scale).stripTrailingZeros();
      }
    }
  }

  /** The nearest multiple of {@code 10^-scale}, if it reads back as this number. */
  private @Nullable BigInteger digitsAt(int scale) {
    // The gap to the next number, and a unit of the last digit, as integers in the same proportion.
    BigInteger power = FIVE.pow(Math.abs(scale));
    int shift = exponent + scale;
    BigInteger gap = (scale > 0 ? power : BigInteger.ONE).shiftLeft(Math.max(0, shift));
    BigInteger unit = (scale < 0 ? power : BigInteger.ONE).shiftLeft(Math.max(0, -shift));
    BigInteger exact = mantissa.multiply(gap);
    BigInteger down = scale < 0 ? exact.divide(unit) : exact.shiftRight(Math.max(0, -shift));
    BigInteger below = exact.subtract(down.multiply(unit));
    BigInteger above = unit.subtract(below);
    int order = below.compareTo(above);
    boolean up = order > 0 || (order == 0 && down.testBit(0));
    // At a midpoint itself, reading rounds to the even mantissa.
    int margin = mantissa.testBit(0) ? 1 : 0;
    if (gap.compareTo((up ? above : below).shiftLeft(1)) < margin) {
      return null;
    }
    return up ? down.add(BigInteger.ONE) : down;
  }
}
