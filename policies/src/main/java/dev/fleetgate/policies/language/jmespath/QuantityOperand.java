package dev.fleetgate.policies.language.jmespath;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.model.kubernetes.Quantities;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A resource quantity with the notation that it was written in, which results keep. */
record QuantityOperand(BigDecimal amount, Notation notation) {
  /** Far above any real amount. It bounds the arithmetic. */
  private static final int MAX_DIGITS = 400;

  private static final BigInteger KIBI = BigInteger.valueOf(1024);
  private static final List<String> DECIMAL_UNITS =
      List.of("n", "u", "m", "", "k", "M", "G", "T", "P", "E");
  private static final List<String> BINARY_UNITS = List.of("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei");

  enum Notation {
    DECIMAL,
    BINARY,
    EXPONENT
  }

  /** Null if the text is no quantity. */
  static @Nullable QuantityOperand parse(String text, JmesPathContext context) {
    BigDecimal amount = Quantities.parse(text, context);
    if (amount == null) {
      return null;
    } else if (amount.precision() > MAX_DIGITS || Math.abs(amount.scale()) > MAX_DIGITS) {
      throw JmesPathException.limit("a quantity has more than " + MAX_DIGITS + " digits");
    }
    context.work(30L + amount.precision() + Math.abs(amount.scale()));
    boolean exponent = !text.endsWith("E") && CharMatcher.anyOf("eE").matchesAnyOf(text);
    return new QuantityOperand(
        amount,
        text.endsWith("i") ? Notation.BINARY : exponent ? Notation.EXPONENT : Notation.DECIMAL);
  }

  /** A zero takes the notation of what is added to it. */
  QuantityOperand plus(QuantityOperand other) {
    return new QuantityOperand(
        amount.add(other.amount), amount.signum() == 0 ? other.notation : notation);
  }

  QuantityOperand withAmount(BigDecimal changed) {
    return new QuantityOperand(changed, notation);
  }

  /** With the rounding errors of Kubernetes' {@code AsApproximateFloat64}. */
  double approximate() {
    double power = Double.parseDouble("1e" + Math.abs(amount.scale()));
    return amount.unscaledValue().doubleValue() * (amount.scale() > 0 ? 1 / power : power);
  }

  /** Kubernetes' canonical form: a whole number, with the largest unit that allows one. */
  String format() {
    if (amount.signum() == 0) {
      return "0";
    }
    BigDecimal shortest = amount.stripTrailingZeros();
    if (notation == Notation.BINARY
        && shortest.scale() <= 0
        && shortest.toBigInteger().abs().compareTo(KIBI) >= 0) {
      BigInteger whole = shortest.toBigInteger();
      int unit = Math.min(whole.getLowestSetBit() / 10, BINARY_UNITS.size() - 1);
      return whole.shiftRight(10 * unit) + BINARY_UNITS.get(unit);
    }
    int exponent = 3 * Math.floorDiv(-shortest.scale(), 3);
    int unit = exponent / 3 + DECIMAL_UNITS.indexOf("");
    // Kubernetes drops a unit that has no name, which changes the amount.
    boolean named =
        exponent == 0
            || (notation != Notation.EXPONENT && unit >= 0 && unit < DECIMAL_UNITS.size());
    return shortest.scaleByPowerOfTen(-exponent).toBigInteger()
        + (named ? DECIMAL_UNITS.get(unit) : "e" + exponent);
  }
}
