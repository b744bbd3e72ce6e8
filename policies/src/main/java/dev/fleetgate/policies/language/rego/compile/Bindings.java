package dev.fleetgate.policies.language.rego.compile;

import dev.fleetgate.policies.language.rego.compile.Operand.Variable;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** What each variable that is bound at this point stands for: a slot or a constant. */
final class Bindings {
  private final Map<Integer, RegoNode> bound = new HashMap<>();
  private final Deque<Integer> trail = new ArrayDeque<>();
  private int variables;

  /** The frame holds only what needs storing, so its slots are not the variables' numbers. */
  private int frameSize;

  Bindings(int variables) {
    this.variables = variables;
  }

  boolean isBound(Variable variable) {
    return bound.containsKey(variable.number());
  }

  RegoNode get(Variable variable) {
    RegoNode node = bound.get(variable.number());
    if (node == null) {
      throw Safety.unsafe(variable);
    }
    return node;
  }

  void bind(int variable, RegoNode node) {
    bound.put(variable, node);
    trail.push(variable);
  }

  /** A new variable that stands for the node. */
  Variable name(RegoNode node, SourcePosition position) {
    Variable variable = newVariable(position);
    bind(variable.number(), node);
    return variable;
  }

  Variable newVariable(SourcePosition position) {
    return new Variable("", variables++, position);
  }

  /** For a frame of its own, in which this variable alone is bound, to slot 0. */
  Bindings withOnly(Variable variable) {
    Bindings alone = new Bindings(variables);
    alone.bind(variable.number(), alone.newSlot());
    return alone;
  }

  RegoNode.Slot newSlot() {
    return new RegoNode.Slot(frameSize++);
  }

  int frameSize() {
    return frameSize;
  }

  int mark() {
    return trail.size();
  }

  /** Forgets what a closure has bound. */
  void undo(int mark) {
    while (trail.size() > mark) {
      bound.remove(trail.pop());
    }
  }

  /** Whether the operand can be evaluated without binding anything. */
  boolean isGround(Operand operand) {
    if (operand instanceof Variable variable) {
      return isBound(variable);
    }
    for (Operand part : operand.parts()) {
      if (!isGround(part)) {
        return false;
      }
    }
    return true;
  }
}
