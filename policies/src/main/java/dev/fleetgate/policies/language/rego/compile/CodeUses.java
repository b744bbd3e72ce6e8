package dev.fleetgate.policies.language.rego.compile;

import dev.fleetgate.policies.language.rego.compile.Operand.Lookup;
import dev.fleetgate.policies.language.rego.compile.Operand.Variable;
import java.util.ArrayList;
import java.util.List;

/** What some code depends on, through the rules and functions that it names too. */
final class CodeUses {
  /** Outside any closure. */
  final List<Variable> own = new ArrayList<>();

  final List<Variable> enclosed = new ArrayList<>();

  /** The references to the external document that stand outside any closure. */
  final List<Lookup> external = new ArrayList<>();

  boolean readsInput;

  /** Whether it reads a fact, uses {@code with}, or reads the external document in another way. */
  boolean opaque;

  private final ProgramTables tables;

  private CodeUses(ProgramTables tables) {
    this.tables = tables;
  }

  static CodeUses of(Clause clause, ProgramTables tables) {
    CodeUses uses = new CodeUses(tables);
    uses.clause(clause, false);
    return uses;
  }

  /** Of a document node whose dependencies have been noted in the tables. */
  static CodeUses of(
      DocumentNode node, List<DocumentPlanner.Resolved> definitions, ProgramTables tables) {
    CodeUses uses = new CodeUses(tables);
    node.dependencies.forEach(uses::node);
    for (DocumentPlanner.Resolved definition : definitions) {
      for (Resolver.Resolved branch : definition.branches()) {
        branch.body().forEach(clause -> uses.clause(clause, true));
        branch.head().forEach(operand -> uses.operand(operand, true));
      }
    }
    return uses;
  }

  private void clause(Clause clause, boolean inClosure) {
    opaque |= !clause.modifiers().isEmpty();
    if (clause.goal() instanceof Clause.Call call) {
      if (call.function() instanceof Routine.Defined defined) {
        node(defined.node());
      } else {
        opaque |= !((Routine.BuiltIn) call.function()).builtin().isPure();
      }
    }
    clause.goal().operands().forEach(operand -> operand(operand, inClosure));
    clause.replacements().forEach(operand -> operand(operand, inClosure));
    clause.goal().body().forEach(inner -> clause(inner, true));
  }

  private void operand(Operand operand, boolean inClosure) {
    if (operand instanceof Variable variable) {
      (inClosure ? enclosed : own).add(variable);
    } else if (operand instanceof Lookup lookup) {
      root(lookup, inClosure);
    } else if (operand instanceof Operand.Comprehension comprehension) {
      comprehension.head().forEach(head -> operand(head, true));
      comprehension.body().forEach(inner -> clause(inner, true));
    }
    operand.parts().forEach(part -> operand(part, inClosure));
  }

  private void root(Lookup lookup, boolean inClosure) {
    Operand.Root root = lookup.root();
    if (root instanceof Operand.VariableRoot variable) {
      operand(variable.variable(), inClosure);
    } else if (root instanceof Operand.NodeRoot start) {
      node(start.node());
    } else if (root instanceof Operand.InputRoot) {
      readsInput = true;
    } else if (root instanceof Operand.ExternalRoot && !inClosure) {
      external.add(lookup);
    } else {
      opaque = true;
    }
  }

  private void node(DocumentNode node) {
    CodeUses uses = tables.uses.get(node);
    readsInput |= uses != null && uses.readsInput;
    opaque |= uses == null || uses.opaque;
  }
}
