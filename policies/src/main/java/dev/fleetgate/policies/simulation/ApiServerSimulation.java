package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the API server does to an object before each phase of admission. */
@SuppressWarnings("UnusedVariable")
public final class ApiServerSimulation {
  /** The types whose objects it reads. */
  public static final List<ObjectType> TYPES_READ =
      List.of(
          new ObjectType("v1", "LimitRange"),
          new ObjectType("v1", "ServiceAccount"),
          new ObjectType("scheduling.k8s.io/v1", "PriorityClass"),
          new ObjectType("node.k8s.io/v1", "RuntimeClass"),
          new ObjectType("storage.k8s.io/v1", "StorageClass"),
          new ObjectType("networking.k8s.io/v1", "IngressClass"),
          ObjectType.CUSTOM_RESOURCE_DEFINITION);

  private final FactReader facts;

  public ApiServerSimulation(FactReader facts) {
    this.facts = facts;
  }

  /** The object that mutating webhooks are sent. */
  public MapValue beforeMutation(MapValue manifest, @Nullable MapValue old)
      throws RejectedException {
    return stored(manifest);
  }

  /** The object that validating webhooks are sent. */
  public MapValue beforeValidation(MapValue sent, MapValue mutated, @Nullable MapValue old)
      throws RejectedException {
    return mutated;
  }

  /** The object as policies would read it once it is applied. */
  public MapValue stored(MapValue manifest) {
    MapValue object = (MapValue) withoutNulls(manifest);
    ObjectType type = ObjectType.of(object);
    if (type.equals(ObjectType.NAMESPACE)) {
      return StoredObjects.withNameLabel(object);
    }
    return type.equals(ObjectType.SECRET) ? StoredObjects.withStringDataEncoded(object) : object;
  }

  private static Value withoutNulls(Value value) {
    if (value instanceof ListValue list) {
      return ListValue.from(list.items(), ApiServerSimulation::withoutNulls);
    }
    if (!(value instanceof MapValue map)) {
      return value;
    }
    MapValue.Builder kept = MapValue.builder();
    map.filter(member -> !member.isNull())
        .forEach((key, member) -> kept.put(key, withoutNulls(member)));
    return kept.build();
  }
}
