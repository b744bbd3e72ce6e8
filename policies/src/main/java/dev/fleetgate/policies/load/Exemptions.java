package dev.fleetgate.policies.load;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.budget.Steps;
import dev.fleetgate.policies.engine.Placed;
import dev.fleetgate.policies.engine.Placement;
import dev.fleetgate.policies.exemption.Exemption;
import dev.fleetgate.policies.exemption.ObjectName;
import dev.fleetgate.policies.policy.Part;
import dev.fleetgate.policies.policy.Policy;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.source.Spelling;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Hands each policy the exemptions that may lift it, and warns of those that do or soon will do
 * nothing.
 */
final class Exemptions {
  private static final Duration NOTICE = Duration.ofDays(14);

  /** For each exemption, the names of the policies within its reach in any cluster. */
  private final IdentityHashMap<Exemption, Set<String>> reach = new IdentityHashMap<>();

  /** The exemptions of one cluster's sets. */
  List<Placed.Granted> of(List<Linker.Use> uses) {
    List<Placed.Granted> all = new ArrayList<>();
    for (Linker.Use use : uses) {
      for (PolicySet.Entry<Part> entry : use.set().parts()) {
        if (entry.content() instanceof Exemption exemption) {
          all.add(new Placed.Granted(exemption, use.placement()));
          reach.computeIfAbsent(exemption, unused -> new TreeSet<>());
        }
      }
    }
    // Those that need no fact are tried first.
    all.sort(
        Comparator.comparing(
            granted -> !granted.exemption().coverage().namespaceSelector().isEmpty()));
    return all;
  }

  Placed<Policy> place(Policy policy, Placement placement, List<Placed.Granted> all) {
    List<Placed.Granted> inReach =
        all.stream().filter(granted -> granted.placement().mayLift(placement)).toList();
    List<String> names = Exemption.namesOf(policy);
    inReach.forEach(granted -> requireNonNull(reach.get(granted.exemption())).addAll(names));
    return new Placed<>(
        policy,
        placement,
        inReach.stream().filter(granted -> granted.exemption().lifts(policy)).toList());
  }

  void warn(Instant now, Problems problems) {
    reach.forEach(
        (exemption, names) -> {
          String subject = "exemption \"" + exemption.name() + "\" ";
          Instant expires = exemption.expires();
          if (expires != null && expires.isBefore(now.plus(NOTICE))) {
            problems.warn(
                exemption.location(),
                subject + (now.isBefore(expires) ? "expires soon, at " : "expired at ") + expires);
          }
          if (exemption.coverage().naming() == ObjectName.BY_CONTROLLER) {
            names.stream()
                .filter(
                    name ->
                        name.contains("/") && exemption.policies().matches(name, Steps.unlimited()))
                .findFirst()
                .ifPresent(
                    other ->
                        problems.warn(
                            exemption.location(),
                            "wider than it looks: it also lifts policies that are not k-rail's, such as "
                                + other));
          }
          for (String glob : exemption.policies().matchingNoneOf(names)) {
            problems.warn(
                exemption.location(),
                subject
                    + "names \""
                    + glob
                    + "\", which is no policy that it may lift"
                    + Spelling.suggest(glob, names));
          }
        });
  }
}
