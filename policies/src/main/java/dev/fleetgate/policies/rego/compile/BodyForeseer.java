package dev.fleetgate.policies.rego.compile;

import dev.fleetgate.policies.foresight.Guess;
import dev.fleetgate.policies.foresight.Guess.Kind;
import dev.fleetgate.policies.foresight.Logic;
import dev.fleetgate.policies.foresight.Premise;
import dev.fleetgate.policies.rego.syntax.Term.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Goes through one body in the order in which it is written. A variable that is read before it is
 * bound stays unknown, so that what would bind it counts as a test.
 */
final class BodyForeseer {
  private final Foreseer rules;
  private final Map<Integer, Guess> bound = new HashMap<>();

  /** The body around a closure. */
  private final @Nullable BodyForeseer outer;

  BodyForeseer(Foreseer rules, List<Guess> arguments) {
    this.rules = rules;
    this.outer = null;
    arguments.forEach(argument -> bound.put(bound.size(), argument));
  }

  private BodyForeseer(Foreseer rules, BodyForeseer outer) {
    this.rules = rules;
    this.outer = outer;
  }

  Foreseer.Solution solve(List<Clause> body, List<Operand> head) {
    Guess holds =
        rules.nested(
            1 + body.size(),
            () -> {
              List<Guess> verdicts = new ArrayList<>();
              for (Clause clause : body) {
                verdicts.add(clause.modifiers().isEmpty() ? verdict(clause) : modified(clause));
              }
              return rules.premise == Premise.NOTHING ? Guess.from(verdicts) : Logic.all(verdicts);
            });
    List<Guess> results = guesses(head);
    return new Foreseer.Solution(
        holds, results.size() == 1 ? results.get(0) : Foreseer.holding(results));
  }

  private Foreseer.Solution inner(List<Clause> body, List<Operand> head) {
    return new BodyForeseer(rules, this).solve(body, head);
  }

  private Guess modified(Clause clause) {
    BodyForeseer inside = new BodyForeseer(rules.blind(), this);
    List<Guess> parts = new ArrayList<>(guesses(clause.replacements()));
    parts.add(inside.verdict(clause));
    for (Clause.Modifier modifier : clause.modifiers()) {
      if (modifier instanceof Clause.Substitute substitute) {
        // It may be handed anything, the request included.
        parts.add(
            inside.apply(
                substitute.substitute(),
                Collections.nCopies(substitute.substitute().arity(), Guess.of(Kind.USER))));
      }
    }
    inside.bound.forEach(
        (number, value) -> bound.putIfAbsent(number, Foreseer.holding(List.of(value))));
    return Guess.from(parts);
  }

  private Guess verdict(Clause clause) {
    Clause.Goal goal = clause.goal();
    if (goal instanceof Clause.Call call) {
      return call(call, clause.negated());
    }
    Guess holds;
    if (goal instanceof Clause.Truth truth) {
      holds = truth(guess(truth.operand()));
    } else if (goal instanceof Clause.Unify unify) {
      holds = unify(unify, unify.binds() && !clause.negated());
    } else if (goal instanceof Clause.Every every) {
      BodyForeseer inside = new BodyForeseer(rules, this);
      inside.guesses(List.of(every.key(), every.value()));
      holds =
          Guess.from(List.of(guess(every.domain()), inside.solve(every.body(), List.of()).holds()));
    } else {
      holds = Logic.not(inner(goal.body(), List.of()).holds());
    }
    return clause.negated() ? Logic.not(holds) : holds;
  }

  private Guess unify(Clause.Unify unify, boolean binds) {
    boolean flip = binds && isFree(unify.right());
    Operand source = flip ? unify.left() : unify.right();
    Guess value = guess(source);
    return match(flip ? unify.right() : unify.left(), value, binds, isDefined(source, value));
  }

  private Guess match(Operand target, Guess value, boolean binds, boolean defined) {
    if (binds && isFree(target) && target instanceof Operand.Variable variable) {
      // In a closure, what looks like a binding may test a variable that is bound outside later.
      boolean mayTest = outer != null && value.kind() == Kind.USER && !variable.name().isEmpty();
      Guess kept = mayTest ? value.used() : value;
      bound.put(variable.number(), kept);
      return (value.kind() == Kind.MISSING ? Guess.FALSE : defined ? Guess.TRUE : Guess.UNKNOWN)
          .after(kept);
    }
    Guess other = guess(target);
    return missing(List.of(other, value))
        .map(Guess.FALSE::after)
        .orElseGet(() -> Logic.equal(other, value));
  }

  /** Arguments are evaluated outside a negation. */
  private Guess call(Clause.Call call, boolean negated) {
    int arity = call.function().arity();
    List<Guess> arguments = guesses(call.operands().subList(0, arity));
    Optional<Guess> missing = missing(arguments);
    Guess result = missing.orElseGet(() -> apply(call.function(), arguments));
    Guess holds =
        call.operands().size() > arity
            ? match(call.operands().get(arity), result, !negated, isDefined(result))
            : truth(result);
    List<Guess> parts =
        new ArrayList<>(List.of(negated && missing.isEmpty() ? Logic.not(holds) : holds));
    for (int i = 0; i < arity; i++) {
      if (!isDefined(call.operands().get(i), arguments.get(i))) {
        parts.add(Guess.UNKNOWN.after(arguments.get(i)));
      }
    }
    return Logic.all(parts);
  }

  private Guess apply(Routine function, List<Guess> arguments) {
    return function instanceof Routine.BuiltIn builtIn
        ? BuiltinGuesses.apply(builtIn.name(), arguments, rules.premise)
        : rules.valueOf(((Routine.Defined) function).place(), arguments);
  }

  private List<Guess> guesses(List<Operand> operands) {
    List<Guess> guesses = new ArrayList<>();
    for (Operand operand : operands) {
      guesses.add(guess(operand));
    }
    return guesses;
  }

  private Guess guess(Operand operand) {
    if (operand instanceof Operand.Literal literal) {
      return Guess.constant(literal.value());
    } else if (operand instanceof Operand.Variable variable) {
      Guess value = valueOf(variable);
      return value != null
          ? value
          : bound.computeIfAbsent(variable.number(), number -> Guess.UNKNOWN);
    } else if (operand instanceof Operand.Lookup lookup) {
      Guess value = root(lookup.root());
      for (Guess key : guesses(lookup.steps())) {
        value = BuiltinGuesses.step(value, key, rules.premise);
      }
      return value;
    } else if (operand instanceof Operand.Comprehension comprehension) {
      return Foreseer.merge(List.of(inner(comprehension.body(), comprehension.head())), true);
    }
    List<Guess> parts = guesses(operand.parts());
    Optional<Guess> strings =
        operand instanceof Operand.Composite composite && composite.shape() != Shape.OBJECT
            ? Guess.strings(composite.shape() == Shape.SET ? Kind.SET : Kind.LIST, parts)
            : Optional.empty();
    return strings.or(() -> missing(parts)).orElseGet(() -> Foreseer.holding(parts));
  }

  private Guess root(Operand.Root root) {
    if (root instanceof Operand.VariableRoot start) {
      return guess(start.variable());
    } else if (root instanceof Operand.PlaceRoot start) {
      return rules.valueOf(start.place(), List.of());
    }
    return root instanceof Operand.InputRoot ? Guess.of(Kind.INPUT) : Guess.UNKNOWN;
  }

  private boolean isFree(Operand operand) {
    return operand instanceof Operand.Variable variable && valueOf(variable) == null;
  }

  private @Nullable Guess valueOf(Operand.Variable variable) {
    Guess value = bound.get(variable.number());
    return value == null && outer != null ? outer.valueOf(variable) : value;
  }

  private static Guess truth(Guess value) {
    if (value.kind() == Kind.MISSING || value.is(false)) {
      return Guess.FALSE.after(value);
    }
    return isDefined(value) ? Guess.TRUE.after(value) : Guess.from(List.of(value));
  }

  private static Optional<Guess> missing(List<Guess> values) {
    return values.stream().filter(value -> value.kind() == Kind.MISSING).findFirst();
  }

  private static boolean isDefined(Operand operand, Guess value) {
    return operand instanceof Operand.Variable || isDefined(value);
  }

  private static boolean isDefined(Guess value) {
    return switch (value.kind()) {
      case CONSTANT, OPERATION, LIST, SET, INPUT, REQUEST, OBJECT -> true;
      case ONE_OF, USER, MISSING, UNKNOWN -> false;
    };
  }
}
