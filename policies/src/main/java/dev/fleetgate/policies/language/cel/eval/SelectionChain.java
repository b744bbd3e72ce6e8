package dev.fleetgate.policies.language.cel.eval;

import com.google.common.collect.ObjectArrays;
import dev.fleetgate.policies.language.cel.runtime.ErrorValue;
import dev.fleetgate.policies.language.cel.runtime.OptionalValue;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Value;

/**
 * A value and the chain of selections on it, such as {@code object.spec.?ports[0].name}, as one
 * node. From the first optional selection on, the rest are optional too.
 */
@SuppressWarnings("ArrayRecordComponent")
record SelectionChain(
    CelNode root, int rootCost, Selector[] selectors, int optionalFrom, boolean testsPresence)
    implements CelNode {
  private static final Selector[] NONE = new Selector[0];

  /** The chain that a selection on this operand extends. */
  static SelectionChain to(CelNode operand) {
    if (operand instanceof SelectionChain chain && !chain.testsPresence) {
      return chain;
    }
    int cost = operand instanceof LogicalOperators.Conditional ? 0 : 1;
    return new SelectionChain(operand, cost, NONE, Integer.MAX_VALUE, false);
  }

  /** As a branch of a conditional or as an index, a chain is not charged for its start. */
  static CelNode discounted(CelNode node) {
    return node instanceof SelectionChain chain
        ? new SelectionChain(
            chain.root, 0, chain.selectors, chain.optionalFrom, chain.testsPresence)
        : node;
  }

  SelectionChain then(Selector selector, boolean optional) {
    int from = optional ? Math.min(optionalFrom, selectors.length) : optionalFrom;
    return new SelectionChain(
        root, rootCost, ObjectArrays.concat(selectors, selector), from, false);
  }

  /** The {@code has} macro. */
  SelectionChain test(Selector selector) {
    return new SelectionChain(
        root, 0, ObjectArrays.concat(selectors, selector), optionalFrom, true);
  }

  @Override
  public Value evaluate(CelFrame frame) {
    Value current =
        root instanceof LoopVariable variable ? variable.evaluate(frame) : frame.value(root);
    frame.meter.charge(rootCost);
    if (selectors.length == 0) {
      return current;
    }
    int from = optionalFrom;
    if (current instanceof OptionalValue optional) {
      if (optional.value() == null) {
        return absent();
      }
      current = optional.value();
      from = 0;
    }
    for (int i = 0; i < selectors.length && !(current instanceof ErrorValue); i++) {
      boolean test = testsPresence && i == selectors.length - 1;
      Value next = selectors[i].select(current, test || i >= from, frame);
      // An optional selection is charged only if it finds something.
      frame.meter.charge(i < from || (next != null && !(next instanceof ErrorValue)) ? 1 : 0);
      if (next == null) {
        return absent();
      }
      current = next;
    }
    if (current instanceof ErrorValue) {
      return current;
    }
    if (testsPresence) {
      return BoolValue.TRUE;
    }
    return from < selectors.length ? new OptionalValue(current) : current;
  }

  private Value absent() {
    return testsPresence ? BoolValue.FALSE : OptionalValue.NONE;
  }
}
