package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Set;

/** Tells whether a verdict may depend on a stored object that cannot be read. */
final class UnreadObjects {
  private static final Set<String> IDENTITY = Set.of("apiVersion", "kind", "metadata");

  private UnreadObjects() {}

  /** Whether a snapshot left out some of it, as it does with whatever may be Secret data. */
  static boolean isPartlyWithheld(Value value) {
    if (value instanceof MapValue map) {
      return map.keys().stream()
          .anyMatch(key -> map.isWithheld(key) || isPartlyWithheld(map.at(key)));
    }
    return value.items().stream().anyMatch(UnreadObjects::isPartlyWithheld);
  }

  static boolean anyPolicyJudges(Engine engine, AdmissionRequest update) {
    return engine.policies().all().stream()
        .anyMatch(scoped -> scoped.policy().evaluates(update.target()));
  }

  /**
   * An old object that differs from the new one in every value. A policy that forbids a change
   * denies this update, while one that only skips unchanged objects judges it like a creation.
   */
  static MapValue differentFrom(MapValue object) {
    MapValue.Builder members = MapValue.builder();
    object.forEach((key, value) -> members.put(key, IDENTITY.contains(key) ? value : other(value)));
    MapValue old = members.build();
    for (String key : List.of("labels", "annotations")) {
      if (object.at("metadata").at(key) instanceof MapValue values) {
        old = StoredObjects.withMetadata(old, key, other(values));
      }
    }
    return ObjectType.of(old).equals(ObjectType.NAMESPACE) ? StoredObjects.withNameLabel(old) : old;
  }

  private static Value other(Value value) {
    if (value instanceof MapValue map) {
      MapValue.Builder members = MapValue.builder();
      map.forEach((key, member) -> members.put(key, other(member)));
      return members.build();
    }
    if (value instanceof ListValue list) {
      return ListValue.from(list.items(), UnreadObjects::other);
    }
    if (value instanceof IntValue number) {
      return new IntValue(number.value() + 1);
    }
    if (value instanceof BoolValue flag) {
      return flag.value() ? BoolValue.FALSE : BoolValue.TRUE;
    }
    // A leading digit keeps a quantity or a name well-formed.
    return value instanceof StringValue text ? new StringValue("1" + text.value()) : value;
  }
}
