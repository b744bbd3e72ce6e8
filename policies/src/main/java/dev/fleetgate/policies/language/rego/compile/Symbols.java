package dev.fleetgate.policies.language.rego.compile;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.language.rego.builtin.Builtins;
import dev.fleetgate.policies.language.rego.compile.Clause.Modifier;
import dev.fleetgate.policies.language.rego.compile.Operand.Literal;
import dev.fleetgate.policies.language.rego.compile.Operand.Lookup;
import dev.fleetgate.policies.language.rego.eval.HostBuiltin;
import dev.fleetgate.policies.language.rego.syntax.InvalidSource;
import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import dev.fleetgate.policies.language.rego.syntax.Statement;
import dev.fleetgate.policies.language.rego.syntax.Term;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the documents and functions that one rule names, and notes what it depends on. */
record Symbols(
    DocumentNode owner, ModuleNamespace namespace, VariableScope scope, ProgramTables tables) {
  boolean isGlobal(Term.Name name) {
    return namespace.defines(name.name()) && !scope.hides(name.name());
  }

  boolean isPrint(Term.Call call) {
    return call.name().equals(List.of("print")) && !namespace.defines("print");
  }

  /** {@code eq(a, b)} is {@code a = b}, and {@code assign(a, b)} is {@code a := b}. */
  Statement.Form asOperator(Statement.Form form) {
    if (!(form instanceof Statement.Holds holds && holds.term() instanceof Term.Call call)
        || call.arguments().size() != 2
        || namespace.defines(call.name().get(0))) {
      return form;
    }
    Term left = call.arguments().get(0);
    Term right = call.arguments().get(1);
    return switch (String.join(".", call.name())) {
      case "eq" -> new Statement.Unification(left, right);
      case "assign" -> new Statement.Assignment(left, right);
      default -> form;
    };
  }

  Lookup lookup(Term.Name name, List<Operand> steps) {
    Lookup lookup = namespace.lookup(name.name(), steps, name.position());
    if (lookup.root() instanceof Operand.NodeRoot root) {
      if (root.node().isFunction()) {
        throw new InvalidSource(
            name.position(), "function " + root.node().name + " used as reference, not called");
      }
      owner.dependencies.add(root.node());
    }
    return lookup;
  }

  static Routine operator(Term.Operation operation) {
    return new Routine.BuiltIn(
        operation.function(), requireNonNull(Builtins.find(operation.function())));
  }

  /** A call that is a statement may have one more argument, which takes the result. */
  Routine function(Term.Call call, boolean isStatement) {
    String name = String.join(".", call.name());
    if (scope.hides(call.name().get(0))) {
      throw new InvalidSource(call.position(), "called function " + name + " shadowed");
    }
    Routine function = namespace.function(call.name(), call.position());
    if (function == null) {
      String reason = "no rule defines it, and it is not a supported built-in";
      throw new InvalidSource(call.position(), "undefined function " + name + ": " + reason);
    }
    int given = call.arguments().size();
    if (given != function.arity() && !(isStatement && given == function.arity() + 1)) {
      throw new InvalidSource(
          call.position(),
          "function %s has arity %d, got %d argument%s"
              .formatted(name, function.arity(), given, given == 1 ? "" : "s"));
    }
    if (function instanceof Routine.BuiltIn builtIn && builtIn.builtin() instanceof HostBuiltin) {
      tables.hostUses.add(HostUse.of(name, call));
    }
    return dependOn(function);
  }

  private Routine dependOn(Routine function) {
    if (function instanceof Routine.Defined defined) {
      owner.dependencies.add(defined.node());
    }
    return function;
  }

  Modifier modifier(Statement.With with, Function<Term, Operand> values) {
    Routine function = functionNamedBy(with.target());
    if (function == null) {
      return documentModifier(with.target(), values.apply(with.value()));
    }
    tables.replacedFunctions.putIfAbsent(function, tables.replacedFunctions.size());
    Routine substitute = functionNamedBy(with.value());
    if (substitute == null) {
      return new Clause.SetResult(function, values.apply(with.value()));
    }
    if (substitute.arity() != function.arity()) {
      throw new InvalidSource(
          with.value().position(), "a function can only be replaced by one of the same arity");
    }
    return new Clause.Substitute(function, dependOn(substitute));
  }

  private Modifier documentModifier(Term target, Operand value) {
    SourcePosition position = target.position();
    List<String> name = target.dottedName();
    if (name == null || !isGlobal(new Term.Name(position, name.get(0)))) {
      throw new InvalidSource(
          position, "with keyword target must reference existing input, data, or a function");
    }
    DocumentTree.checkLength(name, position);
    List<Operand> steps =
        name.stream().skip(1).<Operand>map(step -> new Literal(new StringValue(step))).toList();
    Lookup lookup = namespace.lookup(name.get(0), steps, position);
    if (lookup.root() instanceof Operand.NodeRoot) {
      if (!lookup.steps().isEmpty()) {
        throw new InvalidSource(
            position, "with keyword cannot partially replace virtual document(s)");
      }
      tables.replacesRules = true;
    }
    List<Value> path = lookup.steps().stream().map(step -> ((Literal) step).value()).toList();
    return new Clause.SetDocument(lookup.root(), path, value);
  }

  private @Nullable Routine functionNamedBy(Term term) {
    List<String> name = term.dottedName();
    if (name == null || scope.hides(name.get(0))) {
      return null;
    }
    Routine function = namespace.function(name, term.position());
    return function instanceof Routine.Defined defined && !defined.node().isFunction()
        ? null
        : function;
  }
}
