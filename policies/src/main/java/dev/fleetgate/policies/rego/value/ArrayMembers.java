package dev.fleetgate.policies.rego.value;

import dev.fleetgate.policies.value.IntValue;
import dev.fleetgate.policies.value.ListValue;
import dev.fleetgate.policies.value.Value;

record ArrayMembers(ListValue list) implements Members {
  @Override
  public int size() {
    return list.size();
  }

  @Override
  public Value keyAt(int position) {
    return IntValue.of(position);
  }

  @Override
  public Value valueAt(int position) {
    return list.get(position);
  }
}
