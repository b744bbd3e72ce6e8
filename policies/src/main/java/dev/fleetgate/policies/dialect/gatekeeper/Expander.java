package dev.fleetgate.policies.dialect.gatekeeper;

import com.google.common.collect.ImmutableListMultimap;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Makes the objects that a request's object implies, such as a Deployment's Pod. Safe on any
 * thread.
 */
final class Expander {
  private static final int STEPS_PER_OBJECT = 100;

  record Generated(Expansion by, Evaluation review) {}

  /**
   * @param failures by the template that applies to the request's own object
   * @param facts those that the mutators read; kept only for an explanation
   */
  record Expanded(
      List<Generated> objects, Map<Expansion, InternalFailure> failures, List<FactKey> facts) {
    static final Expanded NOTHING = new Expanded(List.of(), Map.of(), List.of());
  }

  /** What each set's expander made in this pass. */
  private record ExpansionCache(Map<Expander, Expanded> byExpander) {}

  private final ImmutableListMultimap<ObjectType, Expansion> byParent;
  private final Mutators mutators;
  private final boolean anyDenies;

  private Expander(List<Expansion> templates, Mutators mutators) {
    ImmutableListMultimap.Builder<ObjectType, Expansion> index = ImmutableListMultimap.builder();
    templates.forEach(template -> template.parents().forEach(type -> index.put(type, template)));
    this.byParent = index.build();
    this.mutators = mutators;
    this.anyDenies = templates.stream().anyMatch(Expander::denies);
  }

  private static boolean denies(Expansion template) {
    return template.action().equals(Optional.of(Finding.Action.DENY));
  }

  static Expander link(List<Expansion> templates, Mutators mutators, Problems problems) {
    Expander expander = new Expander(templates, mutators);
    for (Expansion template : templates) {
      if (Stream.concat(
              Stream.of(template.generated()), expander.generatedFrom(template.generated()))
          .anyMatch(template.parents()::contains)) {
        problems.error(
            template.location(),
            "ExpansionTemplate \""
                + template.name()
                + "\" applies to what comes of its own output, so it would never end");
      }
    }
    return expander;
  }

  /** The types that a template applies to. */
  Stream<ObjectType> parents() {
    return byParent.keySet().stream();
  }

  boolean expands(ObjectType type) {
    return byParent.containsKey(type);
  }

  /** The types that an object of this type expands to, in any number of steps. */
  Stream<ObjectType> generatedFrom(ObjectType type) {
    Set<ObjectType> found = new HashSet<>();
    Deque<ObjectType> open = new ArrayDeque<>(List.of(type));
    while (!open.isEmpty()) {
      for (Expansion template : byParent.get(open.remove())) {
        if (found.add(template.generated())) {
          open.add(template.generated());
        }
      }
    }
    return found.stream();
  }

  /**
   * Of the types that this one expands to, those whose template turns every violation into a
   * denial.
   */
  Stream<ObjectType> deniedFrom(ObjectType type) {
    if (!anyDenies) {
      return Stream.empty();
    }
    return Stream.concat(Stream.of(type), generatedFrom(type))
        .flatMap(parent -> byParent.get(parent).stream())
        .filter(Expander::denies)
        .map(Expansion::generated);
  }

  Expanded expand(Evaluation evaluation) {
    if (byParent.isEmpty() || ReviewInput.subject(evaluation.request()).isNull()) {
      return Expanded.NOTHING;
    }
    Expanded expanded =
        evaluation
            .shared(ExpansionCache.class, request -> new ExpansionCache(new HashMap<>(2)))
            .byExpander
            .computeIfAbsent(
                this,
                unused ->
                    evaluation.tracer().wanted()
                        ? expandWatched(evaluation)
                        : expandUncached(evaluation));
    if (evaluation.tracer().wanted()) {
      // They count for every policy that uses the expansion, not only for the first.
      expanded.facts.forEach(evaluation::read);
    }
    return expanded;
  }

  private Expanded expandWatched(Evaluation evaluation) {
    Set<FactKey> keys = new LinkedHashSet<>();
    Expanded expanded = expandUncached(evaluation.watched(keys::add));
    return new Expanded(expanded.objects, expanded.failures, List.copyOf(keys));
  }

  private Expanded expandUncached(Evaluation evaluation) {
    List<Generated> objects = new ArrayList<>();
    Map<Expansion, InternalFailure> failures = new HashMap<>();
    for (Expansion template : byParent.get(evaluation.request().target().type())) {
      try {
        expand(template, evaluation, evaluation.request().username(), objects);
      } catch (InternalFailure failure) {
        failures.put(template, failure);
      }
    }
    return new Expanded(objects, failures, List.of());
  }

  private void expand(
      Expansion template, Evaluation parent, String username, List<Generated> objects)
      throws InternalFailure {
    parent.steps().take(STEPS_PER_OBJECT);
    AdmissionRequest request = parent.request();
    MapValue plain =
        template.generate(
            ReviewInput.subject(request), request.target().type(), request.namespace());
    Evaluation review =
        GatekeeperReviews.ofGenerated(
            parent,
            mutators.converge(GatekeeperReviews.ofGenerated(parent, plain), plain, username));
    for (Expansion next : byParent.get(template.generated())) {
      expand(next, review, username, objects);
    }
    objects.add(new Generated(template, review));
  }
}
