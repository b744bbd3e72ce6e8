package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.RegoOrdering;
import dev.fleetgate.policies.language.rego.value.RegoType;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;

/** A step of a body that has at most one solution. */
public interface BodyStep {
  /** Ends a body that specializing has found to have no solution. */
  BodyStep FAIL = new Truth(new RegoNode.Constant(BoolValue.FALSE));

  boolean holds(RegoFrame frame);

  /** Holds if the node is defined and not false. */
  record Truth(RegoNode node) implements BodyStep {
    @Override
    public boolean holds(RegoFrame frame) {
      Value value = frame.value(node);
      return value != null && value != BoolValue.FALSE;
    }
  }

  record Bind(int slot, RegoNode node) implements BodyStep {
    @Override
    public boolean holds(RegoFrame frame) {
      Value value = frame.value(node);
      if (value == null) {
        return false;
      }
      frame.slots[slot] = value;
      return true;
    }
  }

  record Equal(RegoNode left, RegoNode right) implements BodyStep {
    @Override
    public boolean holds(RegoFrame frame) {
      Value first = frame.value(left);
      if (first == null) {
        return false;
      }
      Value second = frame.value(right);
      return second != null && RegoOrdering.equal(first, second, frame.meter);
    }
  }

  /** Holds if the node is a collection of this kind and size, as a pattern demands. */
  record Sized(RegoNode node, RegoType kind, int size) implements BodyStep {
    @Override
    public boolean holds(RegoFrame frame) {
      return fits(frame.read(node), frame.meter);
    }

    boolean fits(Value value, RegoMeter meter) {
      if (value instanceof MapValue map) {
        return kind == RegoType.OBJECT && map.size() == size;
      }
      return RegoType.of(value) == kind && Members.of(value, meter).size() == size;
    }
  }

  record Not(RuleBody body) implements BodyStep {
    @Override
    public boolean holds(RegoFrame frame) {
      return !body.holds(frame);
    }
  }

  /** An inlined function whose definitions all give the same constant. */
  record Any(List<RuleBody> bodies) implements BodyStep {
    @Override
    public boolean holds(RegoFrame frame) {
      for (int i = 0; i < bodies.size(); i++) {
        if (bodies.get(i).holds(frame)) {
          return true;
        }
      }
      return false;
    }
  }

  record Every(RegoNode domain, int keySlot, int valueSlot, RuleBody body) implements BodyStep {
    @Override
    public boolean holds(RegoFrame frame) {
      Value collection = frame.read(domain);
      if (RegoType.of(collection).compareTo(RegoType.ARRAY) < 0) {
        return false;
      }
      Members members = Members.of(collection, frame.meter);
      for (int i = 0; i < members.size(); i++) {
        frame.slots[keySlot] = members.keyAt(i);
        frame.slots[valueSlot] = members.valueAt(i);
        if (!body.holds(frame)) {
          return false;
        }
      }
      return true;
    }
  }
}
