package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/** A term whose variables are all bound. */
public interface RegoNode {
  /** Null is undefined. */
  @Nullable Value evaluate(RegoFrame frame);

  record Constant(Value value) implements RegoNode {
    @Override
    public Value evaluate(RegoFrame frame) {
      return value;
    }
  }

  /**
   * A result that only specializing has made constant. Unlike a {@link Constant} it does not end
   * the search for solutions, so the conflicts and the cost of the later ones remain.
   */
  record Known(Value value) implements RegoNode {
    @Override
    public Value evaluate(RegoFrame frame) {
      return value;
    }
  }

  /** A bound variable. */
  record Slot(int index) implements RegoNode {
    @Override
    public Value evaluate(RegoFrame frame) {
      return frame.slots[index];
    }
  }

  record Input() implements RegoNode {
    @Override
    public Value evaluate(RegoFrame frame) {
      return frame.context.input;
    }
  }

  /** The external document, as the reference of this number sees it. */
  static RegoNode external(int reference) {
    return frame -> frame.context.external(reference, frame.meter);
  }

  /** What {@code with} has put into a package beside its rules. */
  static RegoNode added(int document) {
    return frame -> frame.context.added(document);
  }

  /** {@code collection[key]}. */
  record Index(RegoNode collection, RegoNode key) implements RegoNode {
    @Override
    public @Nullable Value evaluate(RegoFrame frame) {
      frame.meter.work(1);
      Value members = frame.value(collection);
      Value wanted = members == null ? null : frame.value(key);
      return members == null || wanted == null ? null : Members.get(members, wanted, frame.meter);
    }
  }

  /** The code of a rule, which runs in a frame of its own. */
  record Framed(int slots, RegoNode code) implements RegoNode {
    @Override
    public @Nullable Value evaluate(RegoFrame caller) {
      return code.evaluate(caller.child(slots));
    }
  }
}
