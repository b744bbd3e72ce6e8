package dev.fleetgate.gateway.history.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.audit.ObjectRef;
import dev.fleetgate.gateway.audit.PolicyId;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.registry.GroupVersionKind;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The hashes by which an audit's results are matched with stored violations. They are stored. */
final class AuditKeys {
  private AuditKeys() {}

  /** A policy and an object. An object that is made again under its name stays the same. */
  static long subject(PolicyId policy, ObjectRef object) {
    return hash(
        "subject",
        policy.set(),
        policy.name(),
        group(object),
        object.kind(),
        object.namespace(),
        object.name());
  }

  /** The policy could not judge the object; or no policy could, if it is null. */
  static long undetermined(@Nullable PolicyId policy, ObjectRef object) {
    return hash(
        "undetermined",
        Objects.toString(policy, ""),
        group(object),
        object.kind(),
        object.namespace(),
        object.name());
  }

  /**
   * The policy was shown all objects of the kind in the namespace, or everywhere if it is empty.
   */
  static long listed(PolicyId policy, GroupVersionKind kind, String namespace) {
    return hash("listed", policy.toString(), kind.storageGroup(), kind.kind(), namespace);
  }

  static GroupVersionKind kind(ObjectRef object) {
    return new GroupVersionKind(object.apiVersion(), object.kind());
  }

  private static String group(ObjectRef object) {
    return kind(object).storageGroup();
  }

  /** A cryptographic hash, so that nobody can name an object to hide another's violation. */
  static long hash(String... parts) {
    Hasher hasher = Hashing.sha256().newHasher();
    for (String part : parts) {
      byte[] bytes = Transaction.storable(part).getBytes(UTF_8);
      hasher.putInt(bytes.length).putBytes(bytes);
    }
    return hasher.hash().asLong();
  }
}
