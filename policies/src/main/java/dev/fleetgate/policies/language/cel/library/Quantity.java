package dev.fleetgate.policies.language.cel.library;

import dev.fleetgate.policies.language.cel.runtime.CelMeter;
import dev.fleetgate.policies.language.cel.runtime.EvaluationException;
import dev.fleetgate.policies.language.cel.runtime.LimitExceeded;
import dev.fleetgate.policies.language.cel.runtime.OpaqueValue;
import dev.fleetgate.policies.language.cel.runtime.TypeValue;
import dev.fleetgate.policies.model.kubernetes.Quantities;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * A resource quantity. Kubernetes' internal form of it affects results, so that is kept too.
 *
 * @param compact held as 64 bits and a power of ten, which alone can be an integer
 * @param computed the result of arithmetic, which the API server refuses on the right of {@code ==}
 */
record Quantity(BigDecimal amount, boolean compact, boolean computed) implements OpaqueValue {
  static final TypeValue TYPE = new TypeValue("kubernetes.Quantity");

  private static final int MAX_DIGITS = Quantities.MAX_DIGITS;

  /** Pays for arithmetic on a number of this many digits. */
  static void charge(long digits, CelMeter meter) {
    if (digits > MAX_DIGITS) {
      throw new LimitExceeded("a quantity has more than " + MAX_DIGITS + " digits");
    }
    meter.work(2 + digits * digits / 1000);
    meter.allocate(64 + digits);
  }

  /** The number of digits before the point; negative for zeros after it. */
  static long magnitude(BigDecimal number) {
    return (long) number.precision() - number.scale();
  }

  Value asInteger() {
    boolean fits =
        compact
            && amount.scale() <= 0
            && (amount.signum() == 0 || (magnitude(amount) <= 19 && fits(amount, 0)));
    if (!fits) {
      throw new EvaluationException("cannot convert value to integer");
    }
    return new IntValue(amount.signum() == 0 ? 0 : amount.longValue());
  }

  /** Digits times a power of ten, each rounded to a double first, as Kubernetes computes it. */
  double approximate() {
    return amount.unscaledValue().doubleValue() * powerOfTen(-(long) amount.scale());
  }

  int compareTo(Quantity other, CelMeter meter) {
    charge(Math.max(amount.precision(), other.amount.precision()), meter);
    return amount.compareTo(other.amount);
  }

  Quantity negated() {
    return new Quantity(amount.negate(), compact, computed);
  }

  Quantity plus(Quantity other, CelMeter meter) {
    boolean bothCompact = compact && other.compact;
    if (bothCompact && (other.amount.signum() == 0 || amount.signum() == 0)) {
      return new Quantity(other.amount.signum() == 0 ? amount : other.amount, true, true);
    }
    int scale = Math.max(amount.scale(), other.amount.scale());
    charge(Math.max(magnitude(amount), magnitude(other.amount)) + scale, meter);
    BigDecimal sum = amount.add(other.amount);
    return new Quantity(
        sum,
        bothCompact && fits(amount, scale) && fits(other.amount, scale) && fits(sum, scale),
        true);
  }

  @Override
  public boolean canEqual(Value other) {
    return other instanceof Quantity quantity && !quantity.computed;
  }

  @Override
  public boolean sameAs(Value other, CelMeter meter) {
    return canEqual(other) && compareTo((Quantity) other, meter) == 0;
  }

  @Override
  public TypeValue type() {
    return TYPE;
  }

  private static boolean fits(BigDecimal number, int scale) {
    return number.setScale(scale, RoundingMode.UNNECESSARY).unscaledValue().bitLength() < Long.SIZE;
  }

  /** Go takes it from two tables, in steps of 32 and of 1, which rounds twice. */
  private static double powerOfTen(long exponent) {
    double fine = Double.parseDouble("1e" + Math.abs(exponent % 32));
    double coarse = Double.parseDouble("1e" + (exponent - exponent % 32));
    return exponent < 0 ? coarse / fine : coarse * fine;
  }
}
