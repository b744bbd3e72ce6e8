package dev.fleetgate.policies.language.jmespath;

import static dev.fleetgate.policies.language.jmespath.JmesPathType.ANY;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.ARRAY;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.NUMBER;

import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoDuration;
import dev.fleetgate.policies.support.golang.GoText;
import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * Kyverno's arithmetic, on numbers, quantities and durations. A text that could be either, such as
 * {@code 10m}, is a quantity.
 */
final class OperandFunctions {
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private OperandFunctions() {}

  static void define(JmesPathFunctions table) {
    table.add("add", call -> add(call, call.get(0), call.get(1)), ANY, ANY);
    table.add("sum", OperandFunctions::sum, ARRAY);
    define(table, "subtract", (call, left, right) -> add(call, left, right.negated()));
    define(table, "multiply", OperandFunctions::multiply);
    define(table, "divide", OperandFunctions::divide);
    define(table, "modulo", OperandFunctions::modulo);
    table.add("round", OperandFunctions::round, NUMBER, NUMBER);
  }

  private static void define(JmesPathFunctions table, String name, Operator operator) {
    table.add(
        name,
        call -> operator.apply(call, read(call, call.get(0)), read(call, call.get(1))),
        ANY,
        ANY);
  }

  private interface Operator {
    Value apply(JmesPathArguments call, Term left, Term right);
  }

  private sealed interface Term {
    Term negated();
  }

  private record Scalar(double value) implements Term {
    @Override
    public Term negated() {
      return new Scalar(-value);
    }
  }

  private record Amount(QuantityOperand quantity) implements Term {
    @Override
    public Term negated() {
      return new Amount(quantity.withAmount(quantity.amount().negate()));
    }
  }

  private record Span(long nanos) implements Term {
    @Override
    public Term negated() {
      return new Span(-nanos);
    }

    double seconds() {
      long whole = nanos / NANOS_PER_SECOND;
      return (double) whole + (double) (nanos % NANOS_PER_SECOND) / NANOS_PER_SECOND;
    }
  }

  private static Term read(JmesPathArguments call, Value value) {
    if (JmesPathValues.isNumber(value)) {
      return new Scalar(JmesPathValues.toDouble(value));
    }
    QuantityOperand quantity = QuantityOperand.parse(value.text(), call.context());
    if (quantity != null) {
      return new Amount(quantity);
    }
    call.context().work(20 + 10L * value.text().length());
    return new Span(
        GoDuration.parse(value.text()).orElseThrow(() -> call.error("invalid operand")));
  }

  private static Value sum(JmesPathArguments call) {
    return call.items(0).stream()
        .reduce((sum, item) -> add(call, sum, item))
        .orElseThrow(() -> call.error("at least one element in the array is required"));
  }

  private static Value add(JmesPathArguments call, Value left, Value right) {
    return add(call, read(call, left), read(call, right));
  }

  private static Value add(JmesPathArguments call, Term left, Term right) {
    if (left instanceof Scalar first && right instanceof Scalar second) {
      return JmesPathValues.number(first.value + second.value);
    } else if (left instanceof Amount first && right instanceof Amount second) {
      return call.text(first.quantity.plus(second.quantity).format());
    } else if (left instanceof Span first && right instanceof Span second) {
      return call.text(GoDuration.format(first.nanos + second.nanos));
    }
    throw mismatch(call);
  }

  private static Value multiply(JmesPathArguments call, Term left, Term right) {
    Term other = right instanceof Scalar ? left : right;
    if (!((right instanceof Scalar ? right : left) instanceof Scalar factor)) {
      throw mismatch(call);
    } else if (other instanceof Amount amount) {
      QuantityOperand quantity = amount.quantity;
      return call.text(
          quantity.withAmount(quantity.amount().multiply(decimal(call, factor))).format());
    } else if (other instanceof Span span) {
      return duration(call, span.seconds() * factor.value);
    }
    return JmesPathValues.number(((Scalar) other).value * factor.value);
  }

  private static Value divide(JmesPathArguments call, Term left, Term right) {
    if (left.getClass() != right.getClass() && !(right instanceof Scalar)) {
      throw mismatch(call);
    }
    double divisor = approximate(right);
    if (divisor == 0) {
      throw zeroDivisor(call);
    } else if (left instanceof Amount amount && right instanceof Scalar scalar) {
      BigDecimal dividend = amount.quantity.amount();
      BigDecimal exact = decimal(call, scalar);
      BigDecimal quotient =
          dividend.divide(exact, Math.max(dividend.scale(), exact.scale()), RoundingMode.DOWN);
      return call.text(amount.quantity.withAmount(quotient).format());
    } else if (left instanceof Span span && right instanceof Scalar) {
      return duration(call, span.seconds() / divisor);
    }
    return JmesPathValues.number(approximate(left) / divisor);
  }

  private static Value modulo(JmesPathArguments call, Term left, Term right) {
    if (left.getClass() != right.getClass()) {
      throw mismatch(call);
    }
    long dividend = whole(call, left);
    long divisor = whole(call, right);
    if (divisor == 0) {
      throw zeroDivisor(call);
    }
    long rest = dividend % divisor;
    if (left instanceof Amount amount) {
      return call.text(amount.quantity.withAmount(BigDecimal.valueOf(rest)).format());
    }
    return left instanceof Span
        ? call.text(GoDuration.format(rest))
        : JmesPathValues.number((double) rest);
  }

  private static long whole(JmesPathArguments call, Term term) {
    if (term instanceof Span span) {
      return span.nanos;
    }
    double number = approximate(term);
    if (number != Math.rint(number) || number >= 0x1p63 || number < -0x1p63) {
      throw call.error("Non-integer argument(s) passed for modulo");
    }
    return (long) number;
  }

  private static Value round(JmesPathArguments call) {
    double places = call.number(1);
    if (places != Math.rint(places) || places < 0 || places >= 0x1p63) {
      throw call.error("the number of places must be a whole number that is not negative");
    }
    double shift = powerOfTen((long) places);
    double size = Math.abs(call.number(0) * shift);
    double rounded = size - Math.floor(size) >= 0.5 ? Math.ceil(size) : Math.floor(size);
    return JmesPathValues.number(Math.copySign(rounded, call.number(0)) / shift);
  }

  /** By squaring, which rounds as Go's {@code math.Pow} does. */
  private static double powerOfTen(long exponent) {
    double power = 1;
    double square = 10;
    for (long rest = exponent; rest > 0; rest >>= 1) {
      power *= (rest & 1) == 1 ? square : 1;
      square *= square;
    }
    return power;
  }

  private static double approximate(Term term) {
    return term instanceof Amount amount
        ? amount.quantity.approximate()
        : term instanceof Span span ? span.seconds() : ((Scalar) term).value;
  }

  /** Kyverno reads the number as a quantity, which rounds it up to nine places. */
  private static BigDecimal decimal(JmesPathArguments call, Scalar scalar) {
    QuantityOperand quantity = QuantityOperand.parse(GoText.number(scalar.value), call.context());
    if (quantity == null) {
      throw call.error("invalid operand");
    }
    return quantity.amount();
  }

  private static Value duration(JmesPathArguments call, double seconds) {
    return call.text(GoDuration.format((long) (seconds * NANOS_PER_SECOND)));
  }

  private static JmesPathException mismatch(JmesPathArguments call) {
    return call.error("Types mismatch");
  }

  private static JmesPathException zeroDivisor(JmesPathArguments call) {
    return call.error("Zero divisor passed");
  }
}
