package dev.fleetgate.policies.load;

import dev.fleetgate.policies.engine.Placed;
import dev.fleetgate.policies.engine.Placement;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.kubernetes.ObjectType;
import dev.fleetgate.policies.policy.Part;
import dev.fleetgate.policies.policy.Policy;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.source.Spelling;
import dev.fleetgate.policies.value.MapValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins bindings to their definitions, and remembers what was used so that the rest can be named.
 */
public final class Linker {
  private final Problems problems;
  private final Set<PolicySet.Entry<?>> used = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<PolicySet> linked = Collections.newSetFromMap(new IdentityHashMap<>());

  /** A policy set, on the terms that a configuration gives it. */
  public record Use(PolicySet set, Placement placement) {}

  public Linker(Problems problems) {
    this.problems = problems;
  }

  /**
   * The index for a cluster with these sets. A binding looks in its own set first, then in the
   * others.
   */
  public PolicyIndex link(List<Use> uses) {
    List<Placed<Policy>> policies = new ArrayList<>();
    for (Use use : uses) {
      PolicySet set = use.set();
      linked.add(set);
      set.definitions().values().forEach(definition -> useParams(set, definition.content()));
      List<MapValue> objects = set.objects().stream().map(PolicySet.Entry::content).toList();
      for (PolicySet.Entry<Part.Binding> binding : set.bindings()) {
        Part.Id id = binding.content().definition();
        PolicySet.Entry<Part.Definition> definition = find(id, use, uses);
        if (definition == null) {
          problems.warn(
              binding.location(),
              "not used: "
                  + binding.label()
                  + " names "
                  + id
                  + ", which is not defined"
                  + suggest(id, set));
          continue;
        }
        used.add(definition);
        useParams(set, definition.content());
        policies.add(
            new Placed<>(binding.content().bind(definition.content(), objects), use.placement()));
      }
    }
    return new PolicyIndex(policies);
  }

  /** Call it after every cluster's sets are linked. */
  public void warnOfUnused() {
    for (PolicySet set : linked) {
      warnOfUnused(set.definitions().values(), " has no binding");
      warnOfUnused(
          set.objects(),
          " is neither a policy nor of a kind that a policy here takes as paramKind");
    }
  }

  private void warnOfUnused(Collection<? extends PolicySet.Entry<?>> entries, String why) {
    entries.stream()
        .filter(entry -> !used.contains(entry))
        .forEach(entry -> problems.warn(entry.location(), "not used: " + entry.label() + why));
  }

  /**
   * A tenant's definitions serve only its own bindings, so that it cannot stand in for another
   * set's.
   */
  private static PolicySet.@Nullable Entry<Part.Definition> find(
      Part.Id id, Use own, List<Use> uses) {
    return Stream.concat(
            Stream.of(own), uses.stream().filter(use -> use.placement().namespaces().isEmpty()))
        .map(use -> use.set().definitions().get(id))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private void useParams(PolicySet set, Part.Definition definition) {
    definition
        .paramType()
        .ifPresent(
            type ->
                set.objects().stream()
                    .filter(object -> ObjectType.of(object.content()).equals(type))
                    .forEach(used::add));
  }

  private static String suggest(Part.Id id, PolicySet set) {
    return Spelling.suggest(
        id.name(),
        set.definitions().keySet().stream()
            .filter(known -> known.kind().equals(id.kind()))
            .map(Part.Id::name)
            .toList());
  }
}
