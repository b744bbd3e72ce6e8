package dev.fleetgate.policies.engine;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.spi.exemption.ExemptionScope;
import dev.fleetgate.policies.spi.exemption.WorkloadKind;
import dev.fleetgate.policies.spi.exemption.Workloads;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.Read;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The workloads that a cluster's exemptions can read, to tell what was made from them.
 *
 * @param named the types that are read by name, in any namespace of their tenant
 * @param listed those that are also listed
 * @param cached the part that is worth a watch. Owners are seldom read, so an exemption that does
 *     not spell out its kinds and namespaces is served by direct lookups.
 */
public record OwnerReads(Set<Read> named, Set<Read> listed, Set<Read> cached) {
  /** More watches than this would be merged into those of whole kinds. */
  private static final int MAX_NAMESPACES = 8;

  /** For the exemptions that these policies have in the engine's cluster. */
  public static OwnerReads of(PolicyIndex policies, Engine engine) {
    OwnerReads reads = new OwnerReads(new HashSet<>(), new HashSet<>(), new HashSet<>());
    // Policies with the same exemptions share one list.
    Map<List<NameGlob>, Set<Object>> seen = new HashMap<>();
    for (ScopedPolicy<Policy> scoped : policies.all()) {
      List<NameGlob> tenant = scoped.scope().namespaces();
      if (!scoped.exemptions().isEmpty()
          && Workloads.ALL.matterTo(scoped.policy())
          && seen.computeIfAbsent(tenant, unused -> Sets.newIdentityHashSet())
              .add(scoped.exemptions())) {
        for (ScopedPolicy.ScopedExemption each : scoped.exemptions()) {
          ExemptionScope scope = each.exemption().scope();
          if (scope.includesCluster(engine.cluster(), engine.labels())) {
            reads.add(
                scope, each.scope().namespaces().isEmpty() ? tenant : each.scope().namespaces());
          }
        }
      }
    }
    reads.boundWatches();
    return new OwnerReads(
        Set.copyOf(reads.named), Set.copyOf(reads.listed), Set.copyOf(reads.cached));
  }

  private void add(ExemptionScope scope, List<NameGlob> tenant) {
    List<String> namespaces =
        scope.kinds().matchesAll() ? List.of() : scope.namespaces().literals();
    for (WorkloadKind kind : scope.workloads().kinds()) {
      for (ObjectType type : Iterables.concat(List.of(kind.type()), kind.ownedTypes())) {
        if (!type.equals(WorkloadKind.POD)) {
          named.add(read(type, "", tenant));
        }
        if (!type.equals(WorkloadKind.POD) && !type.equals(WorkloadKind.REVISION)) {
          namespaces.forEach(
              each -> read(type, each, tenant).confinedTo(tenant).ifPresent(cached::add));
        }
      }
      if (kind == WorkloadKind.DEPLOYMENT) {
        listed.add(read(WorkloadKind.REPLICA_SET.type(), "", tenant));
      }
    }
  }

  private void boundWatches() {
    Multiset<List<Object>> namespaces = HashMultiset.create();
    cached.forEach(read -> namespaces.add(List.of(read.type(), read.tenant())));
    cached.removeIf(read -> namespaces.count(List.of(read.type(), read.tenant())) > MAX_NAMESPACES);
  }

  private static Read read(ObjectType type, String namespace, List<NameGlob> tenant) {
    return new Read(type, namespace, "", LabelSelector.EVERYTHING, tenant);
  }
}
