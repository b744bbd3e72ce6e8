package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.value.MapValue;
import java.util.Map;

/**
 * Variables that a test states for a policy, in place of those that a cluster would give. Each map
 * holds whole variables, which are merged over the policy's own.
 *
 * @param otherwise for an object that {@code byObject} does not name
 * @param byObject by the name of the request's object
 */
public record StatedVariables(
    MapValue otherwise, Map<String, MapValue> byObject, Map<String, MapValue> byRule)
    implements PolicyPart.Setting {
  public static final StatedVariables NONE =
      new StatedVariables(MapValue.EMPTY, Map.of(), Map.of());

  public static StatedVariables of(LinkContext context) {
    return context.purpose() == LinkContext.Purpose.TEST
        ? context.inSet(StatedVariables.class).stream().findFirst().orElse(NONE)
        : NONE;
  }

  public MapValue forObject(String name) {
    return byObject.getOrDefault(name, otherwise);
  }
}
