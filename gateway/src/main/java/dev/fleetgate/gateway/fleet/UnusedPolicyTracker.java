package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.policies.model.source.Problem;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Tells the warnings that a reload brought, and that leave a policy without effect, from those that
 * the fleet has always had, such as for a library of templates without constraints. For one thread.
 */
final class UnusedPolicyTracker {
  private static final String NOT_USED = "not used";

  /** A binding without its policy is never intended, so a restart must not hide it. */
  private static final String UNDEFINED = ", which is not defined";

  /** Without the line, which moves when the file is edited above it. */
  private record Warning(String file, String message) {
    static Warning of(Problem problem) {
      return new Warning(problem.location().file(), problem.message());
    }
  }

  private final Set<Warning> marked = new HashSet<>();
  private Set<Warning> known;
  private Set<List<String>> policies = Set.of();

  UnusedPolicyTracker(List<Problem> atStart) {
    this.known =
        keysOf(atStart.stream().filter(each -> !each.message().contains(UNDEFINED)).toList());
  }

  /**
   * The marked ones among the warnings. A new warning is marked if it says that a part of a file is
   * not used, or if a policy went out of force when it appeared. It stays so until it is mended.
   */
  List<Problem> update(CompiledConfig compiled, List<Problem> warnings) {
    Set<List<String>> inForce = policiesOf(compiled);
    boolean lostPolicy = !inForce.containsAll(policies);
    for (Problem warning : warnings) {
      boolean unused = warning.message().startsWith(NOT_USED) && warning.location().line() > 0;
      if (!known.contains(Warning.of(warning)) && (unused || lostPolicy)) {
        marked.add(Warning.of(warning));
      }
    }
    policies = inForce;
    known = keysOf(warnings);
    marked.retainAll(known);
    return warnings.stream().filter(warning -> marked.contains(Warning.of(warning))).toList();
  }

  private static Set<Warning> keysOf(List<Problem> warnings) {
    return warnings.stream().map(Warning::of).collect(Collectors.toSet());
  }

  private static Set<List<String>> policiesOf(CompiledConfig compiled) {
    return compiled.clusters().stream()
        .map(cluster -> cluster.engine().policies())
        .distinct()
        .flatMap(index -> index.all().stream())
        .map(scoped -> List.of(scoped.scope().set(), scoped.policy().name()))
        .collect(Collectors.toSet());
  }
}
