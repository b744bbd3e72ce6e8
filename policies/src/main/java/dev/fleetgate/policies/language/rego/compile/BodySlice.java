package dev.fleetgate.policies.language.rego.compile;

import com.google.common.collect.Lists;
import dev.fleetgate.policies.language.rego.compile.Operand.Variable;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the clauses of a body that give some operands their values. Leaving the other clauses out
 * only adds solutions, so the slice yields every value that the whole body would.
 *
 * @param variables those of the whole body, which its closures capture
 */
record BodySlice(Set<Integer> variables, Bindings bindings, ProgramTables tables) {
  private record Binder(Clause clause, Set<Integer> binds) {}

  /** In an order in which they can run; null if the clauses do not bind all that is wanted. */
  @Nullable List<Clause> of(List<Clause> wanted, List<Clause> clauses) {
    int mark = bindings.mark();
    List<Binder> binders = new ArrayList<>();
    List<Clause> waiting = new ArrayList<>(clauses);
    boolean found = wanted.stream().allMatch(this::isSafe);
    while (!found) {
      Clause next = waiting.stream().filter(this::isSafe).findFirst().orElse(null);
      if (next == null) {
        break;
      }
      waiting.removeIf(clause -> clause.equals(next));
      binders.add(new Binder(next, bind(next)));
      found = wanted.stream().allMatch(this::isSafe);
    }
    bindings.undo(mark);
    return found ? needed(wanted, binders) : null;
  }

  private boolean isSafe(Clause clause) {
    List<Variable> captured =
        CodeUses.of(clause, tables).enclosed.stream()
            .filter(variable -> variables.contains(variable.number()))
            .toList();
    return Safety.missing(clause, captured, bindings, tables).isEmpty();
  }

  private Set<Integer> bind(Clause clause) {
    Set<Integer> bound = new HashSet<>();
    for (Variable variable : CodeUses.of(clause, tables).own) {
      if (!bindings.isBound(variable)) {
        bindings.bind(variable.number(), new RegoNode.Input());
        bound.add(variable.number());
      }
    }
    return bound;
  }

  private List<Clause> needed(List<Clause> wanted, List<Binder> binders) {
    Set<Integer> needed = new HashSet<>();
    wanted.forEach(clause -> needed.addAll(named(clause)));
    List<Clause> kept = new ArrayList<>();
    for (Binder binder : Lists.reverse(binders)) {
      if (!Collections.disjoint(binder.binds, needed)) {
        needed.addAll(named(binder.clause));
        kept.add(binder.clause);
      }
    }
    return Lists.reverse(kept);
  }

  private Set<Integer> named(Clause clause) {
    CodeUses uses = CodeUses.of(clause, tables);
    return Stream.concat(uses.own.stream(), uses.enclosed.stream())
        .map(Variable::number)
        .collect(Collectors.toSet());
  }
}
