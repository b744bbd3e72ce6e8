package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code base.a.b.c}. */
public final class Fields implements RegoNode {
  private final RegoNode base;
  private final String[] names;
  private final int cost;

  public Fields(RegoNode base, List<String> names) {
    this.base = base;
    this.names = names.stream().map(String::intern).toArray(String[]::new);
    this.cost = names.stream().mapToInt(name -> 1 + name.length() / 128).sum();
  }

  public RegoNode base() {
    return base;
  }

  public List<String> names() {
    return List.of(names);
  }

  @Override
  public @Nullable Value evaluate(RegoFrame frame) {
    frame.meter.work(cost);
    Value value = frame.value(base);
    for (String name : names) {
      if (value instanceof MapValue map) {
        value = map.get(name);
      } else if (value != null) {
        value = Members.get(value, new StringValue(name), frame.meter);
      } else {
        return null;
      }
    }
    return value;
  }
}
