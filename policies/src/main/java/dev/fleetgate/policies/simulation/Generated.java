package dev.fleetgate.policies.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.Value;
import java.util.Random;
import java.util.UUID;

/**
 * Stands in for what Kubernetes draws at random. Each value comes from the object's name, so that
 * it is the same in every run and for every cluster.
 */
final class Generated {
  private static final String ALPHABET = "bcdfghjklmnpqrstvwxz2456789";
  private static final int SUFFIX_LENGTH = 5;
  private static final int MAX_NAME_LENGTH = 63;

  private Generated() {}

  static String uid(Value object) {
    return identity(object).toString();
  }

  /** A name as {@code generateName} gives it. */
  static String name(String prefix, Value object) {
    return cut(prefix, MAX_NAME_LENGTH - SUFFIX_LENGTH) + characters(object, SUFFIX_LENGTH);
  }

  /** What a controller puts into names and labels for a Pod template. */
  static String templateHash(Value workload) {
    return characters(workload, 10);
  }

  static String cut(String text, int length) {
    return text.substring(0, Math.min(text.length(), length));
  }

  private static String characters(Value object, int length) {
    Random random = new Random(identity(object).getLeastSignificantBits());
    StringBuilder text = new StringBuilder();
    random.ints(length, 0, ALPHABET.length()).forEach(i -> text.append(ALPHABET.charAt(i)));
    return text.toString();
  }

  private static UUID identity(Value object) {
    ObjectType type = ObjectType.of(object);
    String key =
        String.join("/", type.group(), type.kind(), StoredObjects.namespace(object), label(object));
    return UUID.nameUUIDFromBytes(key.getBytes(UTF_8));
  }

  /** Its name; or, until it has one, its {@code generateName}. */
  static String label(Value object) {
    String name = StoredObjects.name(object);
    return name.isEmpty() ? Edits.get(object, "metadata.generateName").text() : name;
  }
}
