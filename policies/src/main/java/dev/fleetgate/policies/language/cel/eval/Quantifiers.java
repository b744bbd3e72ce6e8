package dev.fleetgate.policies.language.cel.eval;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Value;

/**
 * The macros that give a bool. They keep no accumulator, but charge for each time that the macro's
 * expansion would read and update one.
 */
final class Quantifiers {
  private Quantifiers() {}

  /** {@code all} ends on false, and {@code exists} on true. */
  record Search(BoolValue decisive, ComprehensionLoop loop, CelNode predicate) implements CelNode {
    @Override
    public Value evaluate(CelFrame frame) {
      Value range = frame.value(loop.range());
      int length = ComprehensionLoop.length(range);
      if (length < 0) {
        return ComprehensionLoop.notIterable(range);
      }
      int conditionCost = decisive.value() ? 3 : 2;
      Value outcome = BoolValue.of(!decisive.value());
      for (int i = 0; i < length; i++) {
        if (outcome == decisive) {
          frame.meter.charge(conditionCost);
          break;
        }
        frame.meter.charge(conditionCost + 1L);
        loop.beginRound(range, i, frame);
        outcome =
            LogicalOperators.Junction.join(
                decisive, outcome, ComprehensionLoop.test(predicate, frame));
      }
      frame.meter.charge(1);
      return outcome;
    }
  }

  record ExistsOne(ComprehensionLoop loop, CelNode predicate) implements CelNode {
    @Override
    public Value evaluate(CelFrame frame) {
      Value range = frame.value(loop.range());
      int length = ComprehensionLoop.length(range);
      if (length < 0) {
        return ComprehensionLoop.notIterable(range);
      }
      int count = 0;
      Value error = null;
      for (int i = 0; i < length; i++) {
        loop.beginRound(range, i, frame);
        Value holds = ComprehensionLoop.test(predicate, frame);
        if (holds == BoolValue.TRUE) {
          frame.meter.charge(2);
          count++;
        } else if (holds != BoolValue.FALSE) {
          error = holds;
        }
      }
      frame.meter.charge(2);
      return error != null ? error : BoolValue.of(count == 1);
    }
  }
}
