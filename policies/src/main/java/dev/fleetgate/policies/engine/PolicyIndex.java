package dev.fleetgate.policies.engine;

import com.google.common.base.Equivalence;
import com.google.common.base.Suppliers;
import dev.fleetgate.policies.engine.ScopedPolicy.ScopedExemption;
import dev.fleetgate.policies.engine.sensitive.SensitiveFields;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.ResourceRead;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cluster's policies in their order, looked up by a request's target. Safe on any thread. */
public final class PolicyIndex {
  private static final int MAX_TARGETS = 4096;

  /** {@code canDeny} has the positions of those validators that can deny the target. */
  record Candidates(
      List<ScopedPolicy<Mutator>> mutators,
      List<ScopedPolicy<Validator>> validators,
      BitSet canDeny,
      NamespaceCheck onMutation,
      NamespaceCheck onValidation) {}

  /** By identity, since policies with the same exemptions share one list. */
  private record ExemptionList(String set, Equivalence.Wrapper<List<ScopedExemption>> list) {}

  /** A list that is to be cached, and the namespaces of its policy's tenant. */
  private record WatchedList(ResourceRead read, List<NameGlob> tenant) {}

  private final Supplier<List<WatchedList>> watchedLists =
      Suppliers.memoize(this::findWatchedLists);
  private final List<ScopedPolicy<Policy>> policies;
  private final List<ScopedExemption> exemptions;
  private final SensitiveFields sensitiveFields;
  private final BiPredicate<String, String> hasKnownResource;
  private final Map<Target, Candidates> byTarget = new ConcurrentHashMap<>();
  private final Map<ExemptionList, ExemptionsByGroup> exemptionsByGroup = new ConcurrentHashMap<>();

  public PolicyIndex(List<ScopedPolicy<Policy>> policies, List<ScopedExemption> exemptions) {
    this(policies, exemptions, sensitiveFieldsOf(policies), (group, kind) -> true);
  }

  private PolicyIndex(
      List<ScopedPolicy<Policy>> policies,
      List<ScopedExemption> exemptions,
      SensitiveFields sensitiveFields,
      BiPredicate<String, String> hasKnownResource) {
    this.hasKnownResource = hasKnownResource;
    this.sensitiveFields = sensitiveFields;
    this.exemptions = List.copyOf(exemptions);
    this.policies = List.copyOf(policies);
  }

  private static SensitiveFields sensitiveFieldsOf(List<ScopedPolicy<Policy>> policies) {
    List<SensitiveFields.Writer> writers = new ArrayList<>();
    for (ScopedPolicy<Policy> scoped : policies) {
      if (scoped.policy() instanceof Mutator mutator) {
        writers.add(new SensitiveFields.Writer(mutator, scoped.scope().namespaces()));
      }
    }
    return SensitiveFields.of(writers);
  }

  public SensitiveFields sensitiveFields() {
    return sensitiveFields;
  }

  public List<ScopedPolicy<Policy>> all() {
    return policies;
  }

  /** An index of some of the policies, with the same exemptions and sensitive fields. */
  public PolicyIndex only(Predicate<ScopedPolicy<Policy>> wanted) {
    return new PolicyIndex(
        policies.stream().filter(wanted).toList(), exemptions, sensitiveFields, hasKnownResource);
  }

  /**
   * The same policies, behind a registration that cannot name every kind's resource.
   *
   * @param hasKnownResource false for a group and kind that are registered as the whole group
   */
  public PolicyIndex registeredWith(BiPredicate<String, String> hasKnownResource) {
    return new PolicyIndex(policies, exemptions, sensitiveFields, hasKnownResource);
  }

  /** The same policies, for objects that the other's mutators may have changed too. */
  public PolicyIndex withSensitiveFieldsOf(PolicyIndex other) {
    SensitiveFields both =
        sensitiveFieldsOf(Stream.concat(policies.stream(), other.policies.stream()).toList());
    return new PolicyIndex(policies, exemptions, both, hasKnownResource);
  }

  public List<ScopedExemption> exemptions() {
    return exemptions;
  }

  public int size() {
    return policies.size();
  }

  /** What the policies read, each held to its set's namespaces. */
  public Set<Read> reads() {
    return policies.stream()
        .flatMap(
            scoped ->
                scoped.policy().requirements().reads().stream()
                    .flatMap(read -> read.confinedTo(scoped.scope().namespaces()).stream()))
        .collect(Collectors.toSet());
  }

  /** As {@link #reads}, for the resources that policies list, as far as their kinds are known. */
  public Set<Read> readsByResource(Function<ApiResource, Optional<String>> kindOf) {
    return watchedLists.get().stream()
        .flatMap(
            list ->
                kindOf
                    .apply(list.read.resource())
                    .flatMap(kind -> list.read.ofKind(kind).confinedTo(list.tenant))
                    .stream())
        .collect(Collectors.toSet());
  }

  private List<WatchedList> findWatchedLists() {
    return policies.stream()
        .flatMap(
            scoped ->
                scoped.policy().requirements().byResource().stream()
                    .filter(ResourceRead::isWatched)
                    .map(read -> new WatchedList(read, scoped.scope().namespaces())))
        .distinct()
        .toList();
  }

  /** Whether any policy runs for such a request. */
  public boolean evaluates(Phase phase, Target target) {
    return !evaluatedFor(phase, target).isEmpty();
  }

  public List<? extends ScopedPolicy<?>> evaluatedFor(Phase phase, Target target) {
    Candidates found = candidates(target);
    return phase == Phase.MUTATE ? found.mutators() : found.validators();
  }

  /** Whether the registration for these policies can send such a request. */
  public boolean asksFor(Phase phase, Target target) {
    Candidates found = candidates(target);
    return evaluates(phase, target)
        || (phase == Phase.MUTATE ? found.onMutation() : found.onValidation()).registered();
  }

  ExemptionsByGroup exemptionsOf(ScopedPolicy<?> scoped) {
    return exemptionsByGroup.computeIfAbsent(
        new ExemptionList(scoped.scope().set(), Equivalence.identity().wrap(scoped.exemptions())),
        unused -> ExemptionsByGroup.of(scoped));
  }

  Candidates candidates(Target target) {
    Candidates candidates = byTarget.get(target);
    if (candidates == null) {
      // The fleet's mutators run last, so that they win; its validators first, before time is up.
      List<ScopedPolicy<Validator>> validators = find(Validator.class, target, false);
      BitSet canDeny = new BitSet();
      for (int i = 0; i < validators.size(); i++) {
        canDeny.set(i, validators.get(i).policy().canDeny(target));
      }
      candidates =
          new Candidates(
              find(Mutator.class, target, true),
              validators,
              canDeny,
              namespaceCheck(Mutator.class, target),
              namespaceCheck(Validator.class, target));
      if (byTarget.size() >= MAX_TARGETS) {
        byTarget.clear();
      }
      byTarget.put(target, candidates);
    }
    return candidates;
  }

  private NamespaceCheck namespaceCheck(Class<? extends Policy> type, Target target) {
    return NamespaceCheck.of(
        policies.stream().filter(scoped -> type.isInstance(scoped.policy())),
        target,
        hasKnownResource);
  }

  private <P extends Policy> List<ScopedPolicy<P>> find(
      Class<P> type, Target target, boolean tenantsFirst) {
    Comparator<ScopedPolicy<Policy>> byOwner =
        Comparator.comparing(scoped -> scoped.scope().namespaces().isEmpty() == tenantsFirst);
    return policies.stream()
        .sorted(
            byOwner.thenComparing(
                scoped -> scoped.policy() instanceof Mutator mutator && mutator.runsLast()))
        .filter(scoped -> type.isInstance(scoped.policy()) && scoped.policy().evaluates(target))
        .map(scoped -> scoped.as(type))
        .toList();
  }
}
