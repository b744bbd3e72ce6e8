package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;

/** Runs the rest of a body for each member of a collection. */
public record Scan(RegoNode collection, int keySlot, int valueSlot, RuleBody rest)
    implements RuleBody.Fork {
  /** The slot of a key that nothing reads. */
  public static final int NO_KEY = -1;

  @Override
  public boolean solve(RegoFrame frame, RuleBody.Sink sink) {
    Value value = frame.value(collection);
    if (value instanceof ListValue list && keySlot == NO_KEY) {
      for (int i = 0; i < list.size(); i++) {
        frame.slots[valueSlot] = list.get(i);
        if (rest.solve(frame, sink)) {
          return true;
        }
      }
      return false;
    }
    return value != null && solve(Members.of(value, frame.meter), frame, sink);
  }

  private boolean solve(Members members, RegoFrame frame, RuleBody.Sink sink) {
    for (int i = 0; i < members.size(); i++) {
      if (keySlot != NO_KEY) {
        frame.slots[keySlot] = members.keyAt(i);
      }
      frame.slots[valueSlot] = members.valueAt(i);
      if (rest.solve(frame, sink)) {
        return true;
      }
    }
    return false;
  }
}
