package dev.fleetgate.policies.language.cel.library;

import dev.fleetgate.policies.language.cel.runtime.CelMeter;
import dev.fleetgate.policies.language.cel.runtime.EvaluationException;
import dev.fleetgate.policies.model.kubernetes.Quantities;

/** Reads a quantity within CEL's limits, and fails as CEL does. */
final class QuantityParser {
  private QuantityParser() {}

  static Quantity parse(String text, CelMeter meter) {
    Quantities.Reading reading = Quantities.read(text, digits -> Quantity.charge(digits, meter));
    if (reading instanceof Quantities.Amount amount) {
      return new Quantity(amount.value(), amount.compact(), false);
    }
    throw new EvaluationException(((Quantities.NotAQuantity) reading).reason());
  }
}
