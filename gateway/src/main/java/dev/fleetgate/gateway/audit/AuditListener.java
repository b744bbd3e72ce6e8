package dev.fleetgate.gateway.audit;

import dev.fleetgate.registry.GroupVersionKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Receives the progress of one cluster's audit, on the audit's thread. */
public interface AuditListener {
  /** How many resources are to be listed. */
  default void planned(int resources) {}

  /** Once for each object, also if nothing was found. */
  default void evaluated(ObjectRef object, List<AuditViolation> violations) {}

  /** For an object that a policy could not judge; or no policy, if {@code policy} is null. */
  default void undetermined(ObjectRef object, @Nullable PolicyId policy) {}

  /**
   * These policies have been shown every object of a kind.
   *
   * @param namespace empty for all
   */
  default void listedAll(GroupVersionKind kind, String namespace, List<PolicyId> policies) {}

  /** Once for each planned resource, whether or not all of it was seen. */
  default void listed() {}
}
