package dev.fleetgate.policies.language.rego.specialize;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.language.rego.eval.BodyStep;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Constant;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Slot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * What the slots of one plain frame stand for. The scope of an inlined function takes its new slots
 * from the frame of its caller.
 */
final class SlotScope {
  private static final class Frame {
    int size;
  }

  final Specializer program;

  private final Frame frame;
  private final Map<Integer, RegoNode> nodes = new HashMap<>();

  SlotScope(Specializer program) {
    this(program, new Frame());
  }

  private SlotScope(Specializer program, Frame frame) {
    this.program = program;
    this.frame = frame;
  }

  /** Whether the node is always defined, and so cheap that it may be repeated. */
  static boolean isAtom(RegoNode node) {
    return node instanceof Constant || node instanceof Slot || node instanceof RegoNode.Input;
  }

  /** For a function that runs in this frame. */
  SlotScope inlined(List<RegoNode> arguments) {
    SlotScope callee = new SlotScope(program, frame);
    for (int i = 0; i < arguments.size(); i++) {
      callee.bind(i, arguments.get(i));
    }
    return callee;
  }

  RegoNode get(int slot) {
    return requireNonNull(nodes.get(slot));
  }

  void bind(int slot, RegoNode node) {
    nodes.put(slot, node);
  }

  Slot newSlot() {
    return new Slot(frame.size++);
  }

  /** Gives a plain slot a new one, for a loop to fill. */
  int rebind(int slot) {
    Slot fresh = newSlot();
    bind(slot, fresh);
    return fresh.index();
  }

  int frameSize() {
    return frame.size;
  }

  /** Evaluates the node here, and returns what stands for its value. */
  RegoNode store(RegoNode node, DraftBody out) {
    if (isAtom(node) || program.isInput(node)) {
      return node;
    }
    Slot slot = newSlot();
    out.add(new BodyStep.Bind(slot.index(), node));
    return slot;
  }

  /** For pieces of code that never run at the same time, and so can use the same slots. */
  <T> void forEachAlternative(List<T> alternatives, Consumer<T> action) {
    int start = frame.size;
    int largest = start;
    for (T alternative : alternatives) {
      frame.size = start;
      action.accept(alternative);
      largest = Math.max(largest, frame.size);
    }
    frame.size = largest;
  }
}
