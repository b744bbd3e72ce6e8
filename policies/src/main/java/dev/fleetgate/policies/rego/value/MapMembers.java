package dev.fleetgate.policies.rego.value;

import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.StringValue;
import dev.fleetgate.policies.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A map seen in the order of its keys. */
final class MapMembers implements Members {
  private static final int SMALL = 24;

  private final MapValue map;

  /** Null if the map is in order already, as most that Go has written are. */
  private final int @Nullable [] order;

  private MapMembers(MapValue map, Meter meter) {
    this.map = map;
    this.order = isSorted(map, meter) ? null : sort(map, meter);
  }

  static Members of(MapValue map, Meter meter) {
    if (map.size() <= SMALL) {
      return new MapMembers(map, meter);
    }
    return meter
        .sortedMaps()
        .computeIfAbsent(
            map,
            large -> {
              meter.allocateItems(large.size());
              return new MapMembers(large, meter);
            });
  }

  private static boolean isSorted(MapValue map, Meter meter) {
    for (int i = 1; i < map.size(); i++) {
      if (Ordering.compare(map.keyAt(i - 1), map.keyAt(i), meter) > 0) {
        return false;
      }
    }
    return true;
  }

  private static int[] sort(MapValue map, Meter meter) {
    Integer[] positions = new Integer[map.size()];
    Arrays.setAll(positions, position -> position);
    Arrays.sort(positions, (a, b) -> Ordering.compare(map.keyAt(a), map.keyAt(b), meter));
    int[] order = new int[positions.length];
    Arrays.setAll(order, position -> positions[position]);
    return order;
  }

  @Override
  public int size() {
    return map.size();
  }

  @Override
  public Value keyAt(int position) {
    return new StringValue(map.keyAt(order == null ? position : order[position]));
  }

  @Override
  public Value valueAt(int position) {
    return map.valueAt(order == null ? position : order[position]);
  }
}
