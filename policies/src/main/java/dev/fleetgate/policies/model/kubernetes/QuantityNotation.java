package dev.fleetgate.policies.model.kubernetes;

import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;

/** The family of suffixes that a quantity was written with, and that Kubernetes prints it with. */
public enum QuantityNotation {
  DECIMAL,
  BINARY,
  EXPONENT;

  private static final BigInteger KIBI = BigInteger.valueOf(1024);
  private static final List<String> DECIMAL_UNITS =
      List.of("n", "u", "m", "", "k", "M", "G", "T", "P", "E");
  private static final List<String> BINARY_UNITS = List.of("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei");

  /** That of a valid quantity. */
  public static QuantityNotation of(String text) {
    boolean exponent = !text.endsWith("E") && CharMatcher.anyOf("eE").matchesAnyOf(text);
    return text.endsWith("i") ? BINARY : exponent ? EXPONENT : DECIMAL;
  }

  /** Kubernetes' canonical form: a whole number, with the largest unit that allows one. */
  public String format(BigDecimal amount) {
    if (amount.signum() == 0) {
      return "0";
    }
    BigDecimal shortest = amount.stripTrailingZeros();
    if (this == BINARY
        && shortest.scale() <= 0
        && shortest.toBigInteger().abs().compareTo(KIBI) >= 0) {
      BigInteger whole = shortest.toBigInteger();
      int unit = Math.min(whole.getLowestSetBit() / 10, BINARY_UNITS.size() - 1);
      return whole.shiftRight(10 * unit) + BINARY_UNITS.get(unit);
    }
    int exponent = 3 * Math.floorDiv(-shortest.scale(), 3);
    int unit = exponent / 3 + DECIMAL_UNITS.indexOf("");
    // Kubernetes drops a unit that has no name, which changes the amount.
    boolean named = exponent == 0 || (this != EXPONENT && unit >= 0 && unit < DECIMAL_UNITS.size());
    return shortest.scaleByPowerOfTen(-exponent).toBigInteger()
        + (named ? DECIMAL_UNITS.get(unit) : "e" + exponent);
  }
}
