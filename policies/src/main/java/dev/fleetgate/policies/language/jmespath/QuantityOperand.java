package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.model.kubernetes.Quantities;
import dev.fleetgate.policies.model.kubernetes.QuantityNotation;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** A resource quantity with the notation that it was written in, which results keep. */
record QuantityOperand(BigDecimal amount, QuantityNotation notation) {
  /** Far above any real amount. It bounds the arithmetic. */
  private static final int MAX_DIGITS = 400;

  /** Null if the text is no quantity. */
  static @Nullable QuantityOperand parse(String text, JmesPathContext context) {
    BigDecimal amount = Quantities.parse(text, context);
    if (amount == null) {
      return null;
    } else if (amount.precision() > MAX_DIGITS || Math.abs(amount.scale()) > MAX_DIGITS) {
      throw JmesPathException.limit("a quantity has more than " + MAX_DIGITS + " digits");
    }
    context.work(30L + amount.precision() + Math.abs(amount.scale()));
    return new QuantityOperand(amount, QuantityNotation.of(text));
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

  String format() {
    return notation.format(amount);
  }
}
