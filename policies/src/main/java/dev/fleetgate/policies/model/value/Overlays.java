package dev.fleetgate.policies.model.value;

/** Lays one value over another. */
public final class Overlays {
  private Overlays() {}

  /** Maps are merged by key, and anything else is replaced. */
  public static Value merge(Value base, Value overlay) {
    return base instanceof MapValue map && overlay instanceof MapValue more
        ? mergeMaps(map, more)
        : overlay;
  }

  public static MapValue mergeMaps(MapValue base, MapValue overlay) {
    MapValue.Builder merged = MapValue.builder().putAll(base);
    overlay.forEach((key, value) -> merged.put(key, merge(base.at(key), value)));
    return merged.build();
  }
}
