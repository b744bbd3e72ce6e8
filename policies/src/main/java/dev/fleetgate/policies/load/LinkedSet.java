package dev.fleetgate.policies.load;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.load.Linker.ScopedSet;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Memo;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The linked policies of one set, without exemptions, and the problems found in linking. It is
 * immutable once made, so clusters and reloads can share it.
 */
public final class LinkedSet {
  /** Each suggestion compares a name with all others, which would be quadratic in a large set. */
  private static final int MAX_SUGGESTIONS = 100;

  private final ScopedSet own;
  private final Set<ObjectType> paramTypes = new HashSet<>();
  private final List<ScopedPolicy<Policy>> policies = new ArrayList<>();
  private final Set<PolicySet.Entry<?>> used = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Problems problems = new Problems();
  private final Problems undefined = new Problems();
  private final IdentityHashMap<Policy, LinkInputs> inputs = new IdentityHashMap<>();
  private final LinkInputs sharedInputs = new LinkInputs();
  private int suggestions;

  private LinkedSet(ScopedSet own) {
    this.own = own;
  }

  /** The sets of a cluster that linking {@code own} depends on, which excludes other tenants'. */
  public static List<ScopedSet> visibleTo(ScopedSet own, List<ScopedSet> uses) {
    return uses.stream().filter(use -> use.equals(own) || !isTenant(use)).toList();
  }

  /** {@code uses} are the cluster's sets, {@code own} among them. */
  public static LinkedSet of(ScopedSet own, List<ScopedSet> uses, LinkContext.Purpose purpose) {
    LinkedSet linked = new LinkedSet(own);
    linked.link(visibleTo(own, uses), purpose);
    return linked;
  }

  private static boolean isTenant(ScopedSet use) {
    return !use.scope().namespaces().isEmpty();
  }

  private void link(List<ScopedSet> uses, LinkContext.Purpose purpose) {
    own.set().definitions().values().forEach(definition -> useParams(definition.content()));
    List<MapValue> objects = own.set().objects().stream().map(PolicySet.Entry::content).toList();
    SetLinkContext ofSet =
        new SetLinkContext(
            own, uses, purpose, problems, objects, new Memo(), sharedInputs, sharedInputs);
    for (PolicySet.Entry<PolicyPart> entry : own.set().parts()) {
      LinkInputs read = new LinkInputs();
      read.entries.add(entry);
      LinkContext linkage = ofSet.noting(read);
      Optional<Policy> policy = Optional.empty();
      if (entry.content() instanceof PolicyPart.Binding binding) {
        policy =
            definitionOf(binding, entry, uses, read)
                .map(definition -> binding.bind(definition, linkage));
      } else if (entry.content() instanceof PolicyPart.Standalone standalone) {
        policy = standalone.link(linkage);
        standalone.paramType().ifPresent(paramTypes::add);
      }
      policy.ifPresent(made -> policies.add(new ScopedPolicy<>(made, own.scope(), List.of())));
      policy.ifPresent(made -> inputs.put(made, read));
    }
    own.set().objects().stream()
        .filter(object -> paramTypes.contains(ObjectType.of(object.content())))
        .forEach(used::add);
  }

  /** Looks in the binding's own set first. */
  private Optional<PolicyPart.Definition> definitionOf(
      PolicyPart.Binding binding, PolicySet.Entry<?> entry, List<ScopedSet> uses, LinkInputs read) {
    PolicyPart.Id id = binding.definition();
    List<PolicySet> sets =
        Stream.concat(Stream.of(own), uses.stream()).distinct().map(ScopedSet::set).toList();
    for (PolicySet set : sets) {
      PolicySet.Entry<PolicyPart.Definition> definition = set.definitions().get(id);
      if (definition != null) {
        used.add(definition);
        read.entries.add(definition);
        useParams(definition.content());
        return Optional.of(definition.content());
      }
    }
    String message =
        entry.label() + " names " + id + ", which is not defined" + suggestion(id, sets);
    if (binding.needsDefinition()) {
      undefined.error(entry.location(), message);
    } else {
      undefined.warn(entry.location(), "not used: " + message);
    }
    return Optional.empty();
  }

  private String suggestion(PolicyPart.Id id, List<PolicySet> sets) {
    if (++suggestions > MAX_SUGGESTIONS) {
      return "";
    }
    List<String> known =
        sets.stream()
            .flatMap(set -> set.definitions().keySet().stream())
            .filter(other -> other.kind().equals(id.kind()))
            .map(PolicyPart.Id::name)
            .toList();
    return Spelling.suggest(id.name(), known);
  }

  private void useParams(PolicyPart.Definition definition) {
    definition.paramType().ifPresent(paramTypes::add);
  }

  /**
   * The policies must not be run if there is an error.
   *
   * @param complete false if a set that it sees has errors, so that a definition which seems
   *     missing may only have failed to compile
   */
  public List<Problem> problems(boolean complete) {
    return complete
        ? Stream.concat(problems.all().stream(), undefined.all().stream()).toList()
        : problems.all();
  }

  LinkInputs inputsOf(Policy policy) {
    return requireNonNull(inputs.get(policy));
  }

  LinkInputs sharedInputs() {
    return sharedInputs;
  }

  ScopedSet use() {
    return own;
  }

  List<ScopedPolicy<Policy>> policies() {
    return policies;
  }

  Set<PolicySet.Entry<?>> used() {
    return used;
  }
}
