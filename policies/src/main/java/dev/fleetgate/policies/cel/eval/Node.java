package dev.fleetgate.policies.cel.eval;

import dev.fleetgate.policies.value.Value;

/** One step of an expression. An error is returned as a value; only a limit is thrown. */
interface Node {
  Value evaluate(Frame frame);
}
