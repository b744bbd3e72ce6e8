package dev.fleetgate.policies.language.rego.compile;

import dev.fleetgate.policies.language.rego.compile.Operand.Variable;
import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;

/** A statement with at most one call: the unit by which a body is ordered. */
record Clause(SourcePosition position, boolean negated, Goal goal, List<Modifier> modifiers) {
  /** What a clause demands. */
  sealed interface Goal {
    List<Operand> operands();

    /** The clauses of a closure. */
    default List<Clause> body() {
      return List.of();
    }
  }

  record Truth(Operand operand) implements Goal {
    @Override
    public List<Operand> operands() {
      return List.of(operand);
    }
  }

  /**
   * @param binds false for {@code ==}
   */
  record Unify(Operand left, Operand right, boolean binds) implements Goal {
    @Override
    public List<Operand> operands() {
      return List.of(left, right);
    }
  }

  /** An operand beyond the function's arity is unified with the result. */
  record Call(Routine function, List<Operand> operands) implements Goal {}

  record Every(Variable key, Variable value, Operand domain, List<Clause> body) implements Goal {
    @Override
    public List<Operand> operands() {
      return List.of(domain);
    }
  }

  record None(List<Clause> body) implements Goal {
    @Override
    public List<Operand> operands() {
      return List.of();
    }
  }

  /** One {@code with}. A value is a literal or a variable. */
  sealed interface Modifier {}

  record SetDocument(Operand.Root root, List<Value> path, Operand value) implements Modifier {}

  record SetResult(Routine function, Operand value) implements Modifier {}

  record Substitute(Routine function, Routine substitute) implements Modifier {}

  /** With another reference in place of one that stands outside its closures and modifiers. */
  Clause replace(Operand.Lookup old, Operand.Lookup other) {
    List<Operand> parts = goal.operands().stream().map(part -> part.replace(old, other)).toList();
    Goal changed = goal;
    if (goal instanceof Truth) {
      changed = new Truth(parts.get(0));
    } else if (goal instanceof Unify unify) {
      changed = new Unify(parts.get(0), parts.get(1), unify.binds);
    } else if (goal instanceof Call call) {
      changed = new Call(call.function, parts);
    }
    return new Clause(position, negated, changed, modifiers);
  }

  /** The values of its modifiers. */
  List<Operand> replacements() {
    List<Operand> values = new ArrayList<>();
    for (Modifier modifier : modifiers) {
      if (modifier instanceof SetDocument document) {
        values.add(document.value());
      } else if (modifier instanceof SetResult result) {
        values.add(result.value());
      }
    }
    return values;
  }
}
