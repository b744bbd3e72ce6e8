package dev.fleetgate.policies.rego.compile;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.foresight.Guess;
import dev.fleetgate.policies.foresight.Logic;
import dev.fleetgate.policies.foresight.Outlook;
import dev.fleetgate.policies.foresight.Premise;
import dev.fleetgate.policies.rego.eval.Query;
import dev.fleetgate.policies.rego.syntax.Position;
import dev.fleetgate.policies.value.IntValue;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The entry rule, body by body.
 *
 * @param whenStored the query without the bodies that need more than a stored object
 */
public record EntryRule(Query whole, List<Body> bodies, Query whenStored) {
  /** One definition, or the whole rule if its definitions do not add up to a collection. */
  public record Body(Position position, Outlook holds, Query alone) {}

  static EntryRule of(Query whole, Place place, Map<Place, PlacePlanner> planners) {
    Map<Premise, Foreseer> foreseers = new EnumMap<>(Premise.class);
    Function<Premise, Foreseer> under =
        premise -> foreseers.computeIfAbsent(premise, unused -> new Foreseer(premise, planners));
    PlacePlanner planner = requireNonNull(planners.get(place));
    List<Body> bodies = new ArrayList<>();
    if (place.entries.isEmpty() || place.isCallable()) {
      bodies.add(
          new Body(
              place.position,
              Outlook.of(premise -> hasMembers(under.apply(premise).valueOf(place, List.of()))),
              whole));
    } else {
      for (PlacePlanner.Resolved definition : planner.resolved()) {
        bodies.add(
            new Body(
                definition.rule().position(),
                Outlook.of(premise -> holds(under.apply(premise).solve(definition, List.of()))),
                new Query(planner.alone(bodies.size()), whole.references(), whole.documents())));
      }
    }
    IntPredicate kept = index -> bodies.get(index).holds.answerableWhenStored();
    Query whenStored =
        IntStream.range(0, bodies.size()).allMatch(kept)
            ? whole
            : new Query(
                planner.collectionOf(index -> bodies.size() > 1 && kept.test(index)),
                whole.references(),
                whole.documents());
    return new EntryRule(whole, List.copyOf(bodies), whenStored);
  }

  private static Guess holds(List<Foreseer.Solution> solutions) {
    return Logic.any(solutions.stream().map(Foreseer.Solution::holds).toList());
  }

  private static Guess hasMembers(Guess document) {
    return document.kind() == Guess.Kind.MISSING
        ? Guess.FALSE.after(document)
        : Logic.greater(Logic.size(document), Guess.constant(new IntValue(0)));
  }
}
