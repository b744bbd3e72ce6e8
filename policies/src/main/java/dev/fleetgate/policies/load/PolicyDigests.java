package dev.fleetgate.policies.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Tells which of a cluster's policies a change of files can affect. Policies with equal digests
 * were made from equal manifests, settings, params and exemptions, and so give equal results.
 */
public final class PolicyDigests {
  private final List<LinkedSet> sets;
  private final IdentityHashMap<Object, HashCode> ofParts = new IdentityHashMap<>();
  private final IdentityHashMap<Object, HashCode> ofExemptions = new IdentityHashMap<>();
  private final Map<Class<?>, HashCode> ofTypes = new HashMap<>();

  private PolicyDigests(List<LinkedSet> sets) {
    this.sets = sets;
    parts().forEach(entry -> ofParts.put(entry.content(), entry.digest()));
  }

  /** {@code index} must be that of these sets. The digests are in the order of its policies. */
  public static List<HashCode> of(List<LinkedSet> sets, PolicyIndex index) {
    PolicyDigests digests = new PolicyDigests(sets);
    List<HashCode> all = new ArrayList<>();
    for (LinkedSet set : sets) {
      HashCode objects = combined(set.use().set().objects().stream().map(PolicySet.Entry::digest));
      for (int i = 0; i < set.policies().size(); i++) {
        all.add(digests.of(index.all().get(all.size()), set, objects));
      }
    }
    return all;
  }

  private HashCode of(ScopedPolicy<Policy> scoped, LinkedSet set, HashCode objects) {
    LinkInputs own = set.inputsOf(scoped.policy());
    List<HashCode> inputs = new ArrayList<>();
    inputs.add(
        Hashing.sha256().hashString(scoped.scope().set() + "/" + scoped.policy().name(), UTF_8));
    for (LinkInputs read : own.readsShared ? List.of(own, set.sharedInputs()) : List.of(own)) {
      read.entries.forEach(entry -> inputs.add(entry.digest()));
      read.types.forEach(type -> inputs.add(ofTypes.computeIfAbsent(type, this::ofType)));
      if (read.readsObjects) {
        inputs.add(objects);
      }
    }
    inputs.add(
        ofExemptions.computeIfAbsent(
            scoped.exemptions(),
            list ->
                combined(
                    scoped.exemptions().stream()
                        .map(each -> requireNonNull(ofParts.get(each.exemption()))))));
    return combined(inputs.stream());
  }

  private HashCode ofType(Class<?> type) {
    return combined(
        parts().filter(entry -> type.isInstance(entry.content())).map(PolicySet.Entry::digest));
  }

  private Stream<PolicySet.Entry<PolicyPart>> parts() {
    return sets.stream().flatMap(set -> set.use().set().parts().stream());
  }

  private static HashCode combined(Stream<HashCode> digests) {
    Hasher hasher = Hashing.sha256().newHasher();
    digests.map(HashCode::toString).sorted().forEach(text -> hasher.putString(text, UTF_8));
    return hasher.hash();
  }
}
