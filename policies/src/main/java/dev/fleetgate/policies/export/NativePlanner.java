package dev.fleetgate.policies.export;

import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.load.UnavailablePolicy;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.export.Exportable;
import dev.fleetgate.policies.spi.export.NamedExpression;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.Validator;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Decides which of a cluster's policies its API server can enforce alone, and with what objects.
 */
public final class NativePlanner {
  private final Engine engine;
  private final NativeTarget target;
  private final Instant now;

  /** Those that change objects. The stand-in for a broken set changes none. */
  private final List<ScopedPolicy<Policy>> mutators;

  private final IdentityHashMap<ScopedPolicy<Policy>, NativeOutcome> outcomes =
      new IdentityHashMap<>();

  private NativePlanner(Engine engine, NativeTarget target, Instant now) {
    this.engine = engine;
    this.target = target;
    this.now = now;
    this.mutators =
        engine.policies().all().stream()
            .filter(each -> each.policy() instanceof Mutator && whyNotEnforced(each).isEmpty())
            .filter(each -> !(each.policy() instanceof UnavailablePolicy))
            .toList();
  }

  /** Equal arguments give equal objects, so replicas agree. */
  public static NativePlan plan(Engine engine, NativeTarget target, Instant now) {
    NativePlanner planner = new NativePlanner(engine, target, now);
    // What becomes of a validator depends on the mutators.
    planner.mutators.forEach(planner::outcome);
    List<NativeOutcome> outcomes = engine.policies().all().stream().map(planner::outcome).toList();
    return new NativePlan(
        outcomes,
        outcomes.stream()
            .filter(outcome -> !(outcome instanceof NativeOutcome.NotEnforced))
            .flatMap(outcome -> ExemptionTerms.active(outcome.source(), engine, now).stream())
            .map(each -> each.exemption().expires())
            .filter(Objects::nonNull)
            .min(Comparator.naturalOrder())
            .orElse(null));
  }

  private NativeOutcome outcome(ScopedPolicy<Policy> source) {
    return outcomes.computeIfAbsent(source, this::decide);
  }

  private NativeOutcome decide(ScopedPolicy<Policy> source) {
    Optional<String> idle = whyNotEnforced(source);
    if (idle.isPresent()) {
      return new NativeOutcome.NotEnforced(source, idle.get());
    }
    try {
      List<ScopedPolicy.ScopedExemption> exemptions = ExemptionTerms.active(source, engine, now);
      OwnerTerms owners = OwnerTerms.of(source.policy(), exemptions);
      return new NativeOutcome.Exported(source, objects(source, exemptions, owners), owners);
    } catch (NotExportableException refused) {
      return new NativeOutcome.Refused(source, refused.reason());
    }
  }

  private Optional<String> whyNotEnforced(ScopedPolicy<Policy> source) {
    Mode mode = source.scope().mode();
    if (engine.observe()) {
      return Optional.of("the cluster is only observed");
    } else if (mode != Mode.ENFORCE) {
      return Optional.of("its set is in " + EnumNames.of(mode) + " mode");
    } else if (source.policy().matchRules().isEmpty()) {
      return Optional.of("it matches no request");
    }
    return source.policy() instanceof Validator validator && !validator.canEverDeny()
        ? Optional.of("it only warns or audits")
        : Optional.empty();
  }

  private List<MapValue> objects(
      ScopedPolicy<Policy> source, List<ScopedPolicy.ScopedExemption> exemptions, OwnerTerms owners)
      throws NotExportableException {
    Policy policy = source.policy();
    if (policy instanceof UnavailablePolicy) {
      throw new NotExportableException("its set could not be loaded");
    }
    if (!(policy instanceof Exportable exportable)) {
      throw new NotExportableException(
          (policy instanceof Mutator ? "this kind of mutator" : "this kind of check")
              + " has no native form");
    }
    NativeForm form =
        ContactMessages.append(
            exportable.nativeForm(), source.scope().contact().line(source.scope().set()));
    if (target.minorVersion() < NativeTarget.OLDEST_MINOR_VERSION) {
      throw new NotExportableException("native policies need Kubernetes 1.30 or later");
    }
    if (policy instanceof Validator
        && source.scope().noNewViolations()
        && policy.matchRules().stream()
            .anyMatch(rule -> rule.operations().contains(Operation.UPDATE))) {
      throw new NotExportableException(
          "its set allows old violations, and the API server cannot compare an update's violations"
              + " with those of the old object");
    }
    List<NamedExpression> filters =
        new ArrayList<>(ExemptionTerms.filters(source.policy(), exemptions));
    filters.addAll(owners.filters());
    if (policy instanceof Mutator && source.scope().namespaces().isEmpty()) {
      filters.add(SharedRequests.notMutatedByTenants(policy, mutators));
    }
    List<MapValue> objects =
        new NativeTranslation(
                source.scope().set(),
                policy.name(),
                form,
                source.scope().namespaces(),
                filters,
                target)
            .objects();
    for (ScopedPolicy<Policy> mutator : mutators) {
      checkIndependent(source, mutator);
    }
    return objects;
  }

  @SuppressWarnings("ReferenceEquality") // Two sets can hold equal policies.
  private void checkIndependent(ScopedPolicy<Policy> source, ScopedPolicy<Policy> mutator)
      throws NotExportableException {
    // A tenant's mutator must not take the fleet's protection away from the cluster.
    boolean counts =
        mutator.scope().namespaces().isEmpty() || !source.scope().namespaces().isEmpty();
    if (source == mutator || !counts || !shareNamespaces(source.scope(), mutator.scope())) {
      return;
    }
    String set = mutator.scope().set();
    String other = "\"" + (set.isEmpty() ? "" : set + ":") + mutator.policy().name() + "\"";
    if (source.policy() instanceof Mutator) {
      if (SharedRequests.exist(source.policy(), mutator.policy())) {
        throw new NotExportableException(
            "it mutates the same requests as " + other + ", and the API server keeps no order");
      }
      return;
    }
    if (!(outcomes.get(mutator) instanceof NativeOutcome.Exported)
        && SharedRequests.exist(source.policy(), mutator.policy())) {
      throw new NotExportableException(
          "it judges objects that " + other + " mutates first, which only the gateway can run");
    }
  }

  private static boolean shareNamespaces(PolicySetScope one, PolicySetScope other) {
    return one.namespaces().isEmpty()
        || other.namespaces().isEmpty()
        || one.namespaces().stream()
            .anyMatch(glob -> other.namespaces().stream().anyMatch(glob::overlaps));
  }
}
