package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.model.patch.Diff;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Mutation;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.Validation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs the mutators on one request's object. Only enforced ones without an exemption change it. */
final class MutationRounds {
  private record Turn(ScopedPolicy<Mutator> source, ExemptionMatch match, Mutation.Round round) {}

  /**
   * {@code own} leads from the mutator's input to its result, and {@code whole} from the request's
   * object.
   */
  private record Result(Mutation mutation, ListValue own, ListValue whole) {
    boolean matters() {
      return own.size() > 0 || !mutation.findings().isEmpty();
    }
  }

  private final EvaluationPass pass;
  private final MapValue original;
  private MapValue object;
  private int rounds;

  private MutationRounds(EvaluationPass pass, MapValue original) {
    this.pass = pass;
    this.original = original;
    this.object = original;
  }

  static void run(List<ScopedPolicy<Mutator>> mutators, EvaluationPass pass) {
    if (mutators.isEmpty() || !(pass.request().object() instanceof MapValue original)) {
      return;
    }
    MutationRounds rounds = new MutationRounds(pass, original);
    List<Turn> turns = new ArrayList<>();
    for (ScopedPolicy<Mutator> scoped : mutators) {
      ExemptionMatch match = ExemptionMatch.of(scoped, true, pass);
      if (match != null) {
        turns.add(new Turn(scoped, match, scoped.policy()));
      }
    }
    while (!turns.isEmpty()) {
      turns = rounds.round(turns);
    }
  }

  /** Gives the turns of the next round. */
  private List<Turn> round(List<Turn> turns) {
    DecisionBuilder builder = pass.builder;
    rounds++;
    pass.startRound(object);
    boolean changed = false;
    List<Turn> next = new ArrayList<>();
    for (Turn planned : turns) {
      ResultCache.Turn attempt =
          new ResultCache.Turn(planned.source, pass.request().object(), object, rounds);
      ExemptionMatch.Settled<Result> settled = settle(planned, attempt);
      if (settled.match() == null) {
        continue;
      }
      Turn turn = new Turn(planned.source, settled.match(), planned.round);
      Result result = run(turn, attempt, settled.result());
      if (result == null) {
        continue;
      }
      builder.add(
          turn.source, turn.match, new Validation(result.mutation.findings(), List.of()), false);
      boolean enforced = turn.match.by() == null && turn.source.scope().mode() == Mode.ENFORCE;
      if (result.own.size() > 0) {
        builder.add(new PolicyResult.Changed(turn.source, paths(result.own)), turn.match);
      }
      if (enforced && result.own.size() > 0) {
        changed = true;
        object = result.mutation.object();
        builder.change(result.whole.size() == 0 ? null : new Decision.Change(object, result.whole));
      }
      if (enforced && result.mutation.again() != null) {
        next.add(new Turn(turn.source, turn.match, result.mutation.again()));
      }
    }
    return changed && builder.allows() && !pass.decisiveOpen() ? next : List.of();
  }

  private ExemptionMatch.Settled<Result> settle(Turn turn, ResultCache.Turn attempt) {
    return turn.match.dependsOnOwners()
        ? turn.match.settle(
            attempt,
            true,
            Result.class,
            evaluation -> take(turn, evaluation),
            Result::matters,
            pass)
        : new ExemptionMatch.Settled<>(turn.match, null);
  }

  /** {@code tried} is the mutator's result; null if it has yet to run. */
  private @Nullable Result run(Turn turn, ResultCache.Turn attempt, @Nullable Result tried) {
    return pass.run(
        attempt,
        turn.match.by() == null,
        Result.class,
        evaluation -> {
          if (tried == null) {
            return take(turn, evaluation);
          }
          if (tried.matters()) {
            turn.match.requireKnown();
          }
          return tried;
        });
  }

  /** The differences are taken here, so that they are paid for with the mutator's steps. */
  private Result take(Turn turn, Evaluation evaluation) {
    Mutation mutation = turn.round.mutate(evaluation, object);
    ListValue own = Diff.between(object, mutation.object(), evaluation.steps());
    if (own.size() > 0 || !mutation.findings().isEmpty()) {
      turn.match.requireKnown();
    }
    ListValue whole =
        own.size() == 0 ? own : Diff.between(original, mutation.object(), evaluation.steps());
    PolicyTrace trace = pass.trace();
    if (trace != null) {
      trace.changed(own);
    }
    return new Result(mutation, own, whole);
  }

  private static String paths(ListValue patch) {
    return patch.items().stream()
            .limit(PolicyResult.Changed.PATHS_NAMED)
            .map(operation -> operation.at("path").text())
            .collect(Collectors.joining(", "))
        + (patch.size() > PolicyResult.Changed.PATHS_NAMED ? " and more" : "");
  }
}
