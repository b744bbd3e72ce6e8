package dev.fleetgate.policies.language.rego.compile;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.language.rego.compile.ProgramTables.Planned;
import dev.fleetgate.policies.language.rego.eval.CallNodes;
import dev.fleetgate.policies.language.rego.eval.Callee;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.Replacement;
import dev.fleetgate.policies.language.rego.eval.SingleValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Plans calls, and the replacements that {@code with} makes. */
record RegoCallPlanner(ProgramTables tables, Emitter emitter, OperandPlanner operands) {
  RegoNode call(Routine function, List<RegoNode> arguments) {
    RegoNode result = direct(function, arguments);
    // The one relation: it has a solution for each of the pairs that the built-in returns.
    boolean relation = function instanceof Routine.BuiltIn builtIn && builtIn.name().equals("walk");
    return relation ? operands.scan(result, null) : result;
  }

  private RegoNode direct(Routine function, List<RegoNode> arguments) {
    Integer replaced = tables.replacedFunctions.get(function);
    if (replaced != null) {
      return CallNodes.replaceable(replaced, callee(function), arguments);
    }
    if (!(function instanceof Routine.BuiltIn builtIn)) {
      return new CallNodes.Defined(
          defined(function).code(), ((Routine.Defined) function).node().number, arguments);
    }
    RegoNode call = CallNodes.builtin(builtIn.name(), builtIn.builtin(), arguments);
    return builtIn.builtin().isPure() ? tables.fold(call, arguments) : call;
  }

  private Callee callee(Routine function) {
    return function instanceof Routine.BuiltIn builtIn
        ? Callee.of(builtIn.builtin())
        : Callee.of(defined(function).code());
  }

  private Planned<SingleValue> defined(Routine function) {
    Planned<SingleValue> planned =
        requireNonNull(tables.functions.get(((Routine.Defined) function).node()));
    emitter.reach(planned.depth());
    return planned;
  }

  List<Replacement> replacements(List<Clause.Modifier> modifiers) {
    List<Replacement> replacements = new ArrayList<>();
    for (Clause.Modifier modifier : modifiers) {
      if (modifier instanceof Clause.SetDocument document) {
        replaceDocument(document, replacements);
      } else if (modifier instanceof Clause.SetResult result) {
        replacements.add(
            Replacement.functionByValue(number(result.function()), operands.value(result.value())));
      } else if (modifier instanceof Clause.Substitute substitute) {
        replacements.add(
            Replacement.functionByFunction(
                number(substitute.function()), callee(substitute.substitute())));
        if (substitute.substitute() instanceof Routine.Defined) {
          // It may be called from the deepest point of the statement.
          emitter.descend(defined(substitute.substitute()).depth());
        }
      }
    }
    return List.copyOf(replacements);
  }

  private int number(Routine function) {
    return requireNonNull(tables.replacedFunctions.get(function));
  }

  private void replaceDocument(Clause.SetDocument target, List<Replacement> replacements) {
    RegoNode value = operands.value(target.value());
    if (target.root() instanceof Operand.NodeRoot root) {
      replaceTree(root.node(), List.of(), value, replacements);
    } else if (target.root() instanceof Operand.AddedRoot root) {
      replacements.add(Replacement.addition(root.node().number, target.path(), value));
    } else if (target.root() instanceof Operand.ExternalRoot) {
      replacements.add(Replacement.ofExternal(target.path(), value));
    } else {
      replacements.add(Replacement.ofInput(target.path(), value));
    }
  }

  private void replaceTree(
      DocumentNode node, List<Value> path, RegoNode value, List<Replacement> replacements) {
    tables.spend(20, emitter.position);
    replacements.add(Replacement.ofDocument(node.number, path, value));
    node.children.forEach(
        (key, child) ->
            replaceTree(
                child, Stream.concat(path.stream(), Stream.of(key)).toList(), value, replacements));
  }
}
