package dev.fleetgate.policies.rego.compile;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.foresight.Guess;
import dev.fleetgate.policies.foresight.Guess.Kind;
import dev.fleetgate.policies.foresight.Logic;
import dev.fleetgate.policies.foresight.Mark;
import dev.fleetgate.policies.foresight.Premise;
import dev.fleetgate.policies.rego.syntax.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Evaluates rules and functions as far as a premise allows. For one thread. */
final class Foreseer {
  private static final int MAX_DEPTH = 200;
  private static final int MAX_CLAUSES = 1_000_000;
  private static final Guess UNEXPLORED = Guess.of(Kind.UNKNOWN, Mark.UNEXPLORED);

  /** Whether a body holds, and what its head then gives. */
  record Solution(Guess holds, Guess result) {}

  private record Call(Place place, List<Guess> arguments) {}

  final Premise premise;
  private final Map<Place, PlacePlanner> planners;
  private final Map<Call, Guess> known = new HashMap<>();
  private @Nullable Foreseer blind;
  private int depth;
  private long clauses;

  Foreseer(Premise premise, Map<Place, PlacePlanner> planners) {
    this.premise = premise;
    this.planners = planners;
  }

  /** For what runs under {@code with}, where neither the input nor any rule is what it seems. */
  Foreseer blind() {
    if (blind == null) {
      blind = premise == Premise.NOTHING ? this : new Foreseer(Premise.NOTHING, planners);
    }
    return blind;
  }

  /** Bounds the stack and the time that the analysis takes. */
  Guess nested(int size, Supplier<Guess> analysis) {
    clauses += size;
    if (depth >= MAX_DEPTH || clauses > MAX_CLAUSES) {
      return UNEXPLORED;
    }
    depth++;
    Guess guess = analysis.get();
    depth--;
    return guess;
  }

  /** A document, or what a function gives for these arguments. */
  Guess valueOf(Place place, List<Guess> arguments) {
    Call call = new Call(place, arguments);
    Guess value = known.get(call);
    if (value == null) {
      value = nested(1 + place.entries.size(), () -> evaluate(place, arguments));
      known.put(call, value);
    }
    return value;
  }

  /** The definition's branches, up to the first that is sure to hold. */
  List<Solution> solve(PlacePlanner.Resolved definition, List<Guess> arguments) {
    List<Solution> solutions = new ArrayList<>();
    for (Resolver.Resolved branch : definition.branches()) {
      Solution solution = new BodyForeseer(this, arguments).solve(branch.body(), branch.head());
      solutions.add(solution);
      if (solution.holds.is(true)) {
        break;
      }
    }
    return solutions;
  }

  private Guess evaluate(Place place, List<Guess> arguments) {
    if (place.entries.isEmpty()) {
      return Guess.from(
          place.dependencies.stream().map(child -> valueOf(child, List.of())).toList());
    }
    List<Solution> solutions = new ArrayList<>();
    List<Solution> defaults = new ArrayList<>();
    for (PlacePlanner.Resolved definition : requireNonNull(planners.get(place)).resolved()) {
      (definition.rule().isDefault() ? defaults : solutions).addAll(solve(definition, arguments));
    }
    if (solutions.stream().noneMatch(solution -> solution.holds.is(true))) {
      solutions.addAll(defaults);
    }
    return merge(solutions, place.keyed || place.entries.get(0).rule().kind() == Rule.Kind.MEMBER);
  }

  /** The one value, or the collection, that these give. */
  static Guess merge(List<Solution> solutions, boolean collects) {
    List<Guess> conditions = solutions.stream().map(Solution::holds).toList();
    List<Guess> results =
        solutions.stream()
            .filter(solution -> !solution.holds.is(false))
            .map(Solution::result)
            .toList();
    if (results.isEmpty()) {
      return (collects ? Guess.strings(Kind.SET, List.of()).orElseThrow() : Guess.MISSING)
          .after(conditions);
    }
    boolean sure =
        !collects
            && Logic.any(conditions).is(true)
            && results.stream().allMatch(results.get(0)::sameAs);
    return (sure ? results.get(0).after(results) : holding(results)).after(conditions);
  }

  /** A value that has these in it, but does not look at them. */
  static Guess holding(List<Guess> parts) {
    return Guess.of(parts.stream().anyMatch(Guess::holdsUser) ? Kind.USER : Kind.UNKNOWN)
        .after(parts);
  }
}
