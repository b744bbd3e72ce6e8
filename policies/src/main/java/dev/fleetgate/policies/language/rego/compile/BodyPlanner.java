package dev.fleetgate.policies.language.rego.compile;

import dev.fleetgate.policies.language.rego.compile.ProgramTables.Planned;
import dev.fleetgate.policies.language.rego.eval.BodyStep;
import dev.fleetgate.policies.language.rego.eval.HashJoin;
import dev.fleetgate.policies.language.rego.eval.JoinKeys;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.Replacement;
import dev.fleetgate.policies.language.rego.eval.RuleBody;
import dev.fleetgate.policies.language.rego.eval.RuleDefinition;
import dev.fleetgate.policies.language.rego.eval.With;
import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import dev.fleetgate.policies.model.value.BoolValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Plans the clauses of one rule body. */
final class BodyPlanner {
  private final ProgramTables tables;
  private final Bindings bindings;
  private final Emitter emitter;
  private final OperandPlanner operands;
  private final RegoCallPlanner calls;

  private BodyPlanner(Bindings bindings, SourcePosition position, ProgramTables tables) {
    this.tables = tables;
    this.bindings = bindings;
    this.emitter = new Emitter(bindings, position);
    this.operands = new OperandPlanner(tables, bindings, emitter, this::body);
    this.calls = new RegoCallPlanner(tables, emitter, operands);
  }

  static Planned<RuleDefinition.Branch> plan(
      Resolver.Resolved branch, int arity, ProgramTables tables) {
    BodyPlanner planner =
        new BodyPlanner(new Bindings(branch.variables()), branch.position(), tables);
    for (int argument = 0; argument < arity; argument++) {
      planner.bindings.bind(argument, planner.bindings.newSlot());
    }
    RuleBody body = planner.emitter.part(() -> planner.body(BodyOrder.guardsFirst(branch.body())));
    List<RegoNode> head = planner.operands.values(branch.head());
    int keys = head.size() - 1;
    return new Planned<>(
        new RuleDefinition.Branch(
            body, List.copyOf(head.subList(0, keys)), head.get(keys), planner.bindings.frameSize()),
        planner.emitter.deepest());
  }

  private void body(List<Clause> clauses) {
    List<Clause> planned = new ArrayList<>();
    BodyOrder.forEach(
        clauses,
        bindings,
        tables,
        clause -> {
          JoinPlan join = JoinPlan.find(clause, clauses, planned, bindings, tables);
          clause(join == null ? clause : joined(clause, join));
          planned.add(clause);
        });
  }

  /** The clause, scanning only what an index leaves of the external document. */
  private Clause joined(Clause clause, JoinPlan join) {
    SourcePosition position = clause.position();
    BodyPlanner own = new BodyPlanner(bindings.withOnly(join.document()), position, tables);
    JoinKeys keys = own.keys(join.build());
    emitter.reach(own.emitter.deepest() + 2 * join.steps().size());
    RegoNode.Slot slot = bindings.newSlot();
    emitter.check(new BodyStep.Bind(slot.index(), new RegoNode.Constant(HashJoin.PENDING)));
    HashJoin narrowed =
        new HashJoin(
            slot.index(),
            operands.value(new Operand.Lookup(join.scan().root(), List.of())),
            new HashJoin.Build(join.steps(), keys, own.bindings.frameSize()),
            keys(join.probe()));
    Operand.Root root = new Operand.VariableRoot(bindings.name(narrowed, position));
    return clause.replace(join.scan(), new Operand.Lookup(root, join.scan().steps()));
  }

  private JoinKeys keys(JoinPlan.Side side) {
    List<RegoNode> values = new ArrayList<>();
    RuleBody body =
        emitter.closure(
            () -> {
              side.clauses().forEach(this::clause);
              for (Operand operand : side.operands()) {
                values.add(emitter.store(operands.value(operands.hoist(operand))));
              }
            });
    return new JoinKeys(body, List.copyOf(values));
  }

  private void clause(Clause clause) {
    emitter.position = clause.position();
    if (clause.modifiers().isEmpty()) {
      statement(clause);
      return;
    }
    List<Replacement> replacements = calls.replacements(clause.modifiers());
    RuleBody statement = emitter.part(() -> statement(clause));
    emitter.fork(rest -> new With(replacements, statement, rest));
  }

  private void statement(Clause clause) {
    Clause.Goal goal = clause.goal();
    if (clause.negated()) {
      // OPA evaluates the operands first: if one is undefined, so is the negation.
      List<Operand> hoisted = hoistOperands(goal, goal.operands());
      emitter.check(
          new BodyStep.Not(emitter.closure(() -> goal(goal, withoutLoops(goal, hoisted)))));
    } else {
      goal(goal, withoutLoops(goal, goal.operands()));
    }
  }

  /** A reference that is a whole statement, or a side of a unification, stays in place. */
  private List<Operand> hoistOperands(Clause.Goal goal, List<Operand> given) {
    UnaryOperator<Operand> hoist =
        goal instanceof Clause.Call ? operands::hoist : operands::hoistInside;
    return given.stream().map(hoist).toList();
  }

  /** Opens the loops of the operands, in OPA's order. */
  private List<Operand> withoutLoops(Clause.Goal goal, List<Operand> given) {
    return given.stream().anyMatch(this::loops)
        ? hoistOperands(goal, given).stream().map(operands::hoist).toList()
        : given;
  }

  private boolean loops(Operand operand) {
    return operand instanceof Operand.Lookup
        ? !bindings.isGround(operand)
        : operand.parts().stream().anyMatch(this::loops);
  }

  /** The given operands replace the goal's own, and none of them loops. */
  private void goal(Clause.Goal goal, List<Operand> given) {
    if (goal instanceof Clause.Unify) {
      Equation.solve(
          Equation.split(given.get(0), given.get(1)),
          bindings::isGround,
          (pattern, value) -> operands.match(pattern, operands.value(value)));
    } else if (goal instanceof Clause.Call call) {
      int arity = call.function().arity();
      RegoNode result = calls.call(call.function(), operands.values(given.subList(0, arity)));
      if (given.size() > arity) {
        operands.match(given.get(arity), result);
      } else {
        truth(result);
      }
    } else if (goal instanceof Clause.Every every) {
      every(every, operands.value(given.get(0)));
    } else if (goal instanceof Clause.None none) {
      emitter.check(new BodyStep.Not(emitter.closure(() -> body(none.body()))));
    } else {
      truth(operands.value(given.get(0)));
    }
  }

  private void truth(RegoNode node) {
    if (!(node instanceof RegoNode.Constant constant) || constant.value() == BoolValue.FALSE) {
      emitter.check(new BodyStep.Truth(node));
    }
  }

  private void every(Clause.Every every, RegoNode domain) {
    RegoNode.Slot key = bindings.newSlot();
    RegoNode.Slot value = bindings.newSlot();
    RuleBody body =
        emitter.closure(
            () -> {
              bindings.bind(every.key().number(), key);
              bindings.bind(every.value().number(), value);
              body(every.body());
            });
    emitter.check(new BodyStep.Every(domain, key.index(), value.index(), body));
  }
}
