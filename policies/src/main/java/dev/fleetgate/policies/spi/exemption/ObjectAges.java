package dev.fleetgate.policies.spi.exemption;

import dev.fleetgate.policies.model.value.Value;
import java.time.Instant;
import java.time.format.DateTimeParseException;

/** Reads when objects were created, which the API server sets and no user can choose. */
final class ObjectAges {
  private ObjectAges() {}

  /** False for an object from a manifest, whose age says nothing. */
  static boolean isKnown(Value object) {
    Value metadata = object.at("metadata");
    return !metadata.at("resourceVersion").text().isEmpty()
        && !metadata.at("creationTimestamp").text().isEmpty();
  }

  /** In seconds since 1970. */
  static long created(Value object) {
    return seconds(object.at("metadata").at("creationTimestamp"));
  }

  /** Zero if there is no such time. */
  static long seconds(Value timestamp) {
    try {
      return timestamp.isNull() ? 0 : Instant.parse(timestamp.text()).getEpochSecond();
    } catch (DateTimeParseException malformed) {
      return 0;
    }
  }
}
