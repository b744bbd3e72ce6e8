package dev.fleetgate.gateway.policyset;

import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.load.PolicyDigests;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.List;
import java.util.Set;

/**
 * How a cluster's policies would differ with another version of a set. Each index has the sensitive
 * fields of both versions, as an object may hold what either has copied from a Secret.
 *
 * @param all the policies with the other version
 * @param added those of {@code all} that are new or changed
 * @param removed those in force that are gone or changed
 * @param unchangedValidators those that both versions have
 */
public record PolicyChange(
    PolicyIndex all, PolicyIndex added, PolicyIndex removed, PolicyIndex unchangedValidators) {
  static PolicyChange between(SetCache.Index before, SetCache.Index after) {
    List<HashCode> old = PolicyDigests.of(before.sets(), before.policies());
    List<HashCode> latest = PolicyDigests.of(after.sets(), after.policies());
    Set<ScopedPolicy<Policy>> removed = notIn(before.policies(), old, Set.copyOf(latest));
    Set<ScopedPolicy<Policy>> added = notIn(after.policies(), latest, Set.copyOf(old));
    PolicyIndex all = after.policies().withSensitiveFieldsOf(before.policies());
    return new PolicyChange(
        all,
        all.only(added::contains),
        before.policies().withSensitiveFieldsOf(after.policies()).only(removed::contains),
        all.only(scoped -> scoped.policy() instanceof Validator && !added.contains(scoped)));
  }

  private static Set<ScopedPolicy<Policy>> notIn(
      PolicyIndex index, List<HashCode> digests, Set<HashCode> others) {
    Set<ScopedPolicy<Policy>> found = Sets.newIdentityHashSet();
    for (int i = 0; i < digests.size(); i++) {
      if (!others.contains(digests.get(i))) {
        found.add(index.all().get(i));
      }
    }
    return found;
  }

  /** Whether the answer to such a request can differ. */
  public boolean affects(Phase phase, Target target) {
    return added.evaluates(phase, target) || removed.evaluates(phase, target);
  }

  public boolean isEmpty() {
    return added.size() + removed.size() == 0;
  }
}
