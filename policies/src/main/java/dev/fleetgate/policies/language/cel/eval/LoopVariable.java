package dev.fleetgate.policies.language.cel.eval;

import dev.fleetgate.policies.model.value.Value;

/** A variable of a comprehension. */
record LoopVariable(int slot) implements CelNode {
  @Override
  public Value evaluate(CelFrame frame) {
    return frame.locals[slot];
  }
}
