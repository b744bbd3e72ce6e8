package dev.fleetgate.policies.spi.policy;

import com.google.common.collect.Sets;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import java.util.Set;

/**
 * What a policy needs beyond the request and its Namespace. Informers, RBAC and redaction are all
 * derived from it.
 *
 * @param reads the objects whose type is known at load, which are worth a cache
 * @param access what no such read tells
 * @param byResource the objects that it names by their resource alone
 */
public record Requirements(
    Set<Read> reads, Set<RequiredAccess> access, Set<ResourceRead> byResource) {
  public static final Requirements NONE = new Requirements(Set.of(), Set.of());

  public Requirements(Set<Read> reads, Set<RequiredAccess> access) {
    this(reads, access, Set.of());
  }

  public static Requirements of(ResourceRead read) {
    return new Requirements(Set.of(), Set.of(), Set.of(read));
  }

  public static Requirements reading(Set<Read> reads) {
    return new Requirements(reads, Set.of());
  }

  public static Requirements of(RequiredAccess access) {
    return new Requirements(Set.of(), Set.of(access));
  }

  public Requirements and(Requirements other) {
    return new Requirements(
        Sets.union(reads, other.reads).immutableCopy(),
        Sets.union(access, other.access).immutableCopy(),
        Sets.union(byResource, other.byResource).immutableCopy());
  }

  /** True if the policy's messages could quote a Secret other than the request's own object. */
  public boolean seesSecrets() {
    return access.contains(RequiredAccess.SECRET_DATA)
        || reads.stream()
            .anyMatch(read -> read.type().equals(ObjectType.SECRET) && !read.byProvider());
  }
}
