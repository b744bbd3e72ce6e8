package dev.fleetgate.gateway.registration.nativepolicies;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import dev.fleetgate.gateway.registration.nativepolicies.NativeStatus.Enforcer;
import dev.fleetgate.gateway.registration.nativepolicies.NativeStatus.PolicyStatus;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.export.NativeOutcome;
import dev.fleetgate.policies.export.NativePlan;
import dev.fleetgate.policies.export.OwnerTerms;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.spi.policy.Policy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The native objects that a cluster should hold.
 *
 * @param others the outcomes of the policies that have no objects to keep
 * @param nextChange when an exemption expires; null if none will
 */
record DesiredPolicies(
    List<Entry> entries, List<NativeOutcome> others, @Nullable Instant nextChange) {
  static final DesiredPolicies NONE = new DesiredPolicies(List.of(), List.of(), null);

  /** Bounds the API server's work, and the annotation that lists the digests. */
  static final int MAX_POLICIES = 1000;

  /** One policy's objects, in the order in which they are written. */
  record Entry(
      ScopedPolicy<Policy> source, List<NativeObject> objects, String digest, OwnerTerms owners) {
    /** For when its objects act. */
    PolicyStatus statusInCluster() {
      boolean whole = owners.exemptions().isEmpty();
      return PolicyStatus.of(
          source,
          Enforcer.CLUSTER,
          whole
              ? ""
              : "requests that take the owners of an exempt workload to decide need the gateway");
    }
  }

  /** The fleet's policies come first, and then small sets, so that no tenant crowds others out. */
  static DesiredPolicies of(NativePlan plan, String cluster) {
    Multiset<String> sizes =
        plan.outcomes().stream()
            .map(outcome -> outcome.source().scope().set())
            .collect(ImmutableMultiset.toImmutableMultiset());
    Comparator<NativeOutcome> order =
        Comparator.comparing(outcome -> !outcome.source().scope().namespaces().isEmpty());
    List<Entry> entries = new ArrayList<>();
    List<NativeOutcome> others = new ArrayList<>();
    for (NativeOutcome outcome :
        plan.outcomes().stream()
            .sorted(order.thenComparing(each -> sizes.count(each.source().scope().set())))
            .toList()) {
      if (!(outcome instanceof NativeOutcome.Exported exported)) {
        others.add(outcome);
      } else if (entries.size() == MAX_POLICIES) {
        String reason = "a cluster gets at most " + MAX_POLICIES + " native policies";
        others.add(new NativeOutcome.Refused(outcome.source(), reason));
      } else {
        List<NativeObject> objects =
            exported.objects().stream().map(each -> NativeObject.wanted(each, cluster)).toList();
        String digest =
            NativeObject.digest(
                ListValue.ofStrings(objects.stream().map(NativeObject::stamp).toList()));
        entries.add(new Entry(outcome.source(), objects, digest, exported.owners()));
      }
    }
    return new DesiredPolicies(List.copyOf(entries), List.copyOf(others), plan.nextChange());
  }

  boolean hasExpired(Instant now) {
    return nextChange != null && !now.isBefore(nextChange);
  }

  List<String> digests() {
    return entries.stream().map(Entry::digest).toList();
  }

  /** Why each policy without objects has none. */
  List<PolicyStatus> statusOfOthers() {
    List<PolicyStatus> all = new ArrayList<>();
    for (NativeOutcome outcome : others) {
      if (outcome instanceof NativeOutcome.Refused refused) {
        all.add(PolicyStatus.of(refused.source(), Enforcer.GATEWAY, refused.reason()));
      } else if (outcome instanceof NativeOutcome.NotEnforced advisory) {
        all.add(PolicyStatus.of(advisory.source(), Enforcer.NONE, advisory.reason()));
      }
    }
    return all;
  }

  List<NativeObject> objects() {
    return entries.stream().flatMap(entry -> entry.objects.stream()).toList();
  }

  /** The probe's objects for these policies; none if they have no objects themselves. */
  List<NativeObject> probeObjects(LoadProbe probe, String cluster, NativeSupport support) {
    List<NativeObject> objects = objects();
    boolean mutates = objects.stream().anyMatch(object -> object.kind().isMutating());
    return objects.isEmpty()
        ? List.of()
        : probe.objects(cluster, mutates ? support.mutatingVersion() : null);
  }
}
