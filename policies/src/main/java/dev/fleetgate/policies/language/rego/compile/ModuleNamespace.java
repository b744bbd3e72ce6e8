package dev.fleetgate.policies.language.rego.compile;

import dev.fleetgate.policies.language.rego.builtin.Builtin;
import dev.fleetgate.policies.language.rego.builtin.Builtins;
import dev.fleetgate.policies.language.rego.compile.Operand.Literal;
import dev.fleetgate.policies.language.rego.compile.Operand.Lookup;
import dev.fleetgate.policies.language.rego.eval.HostBuiltin;
import dev.fleetgate.policies.language.rego.syntax.InvalidSource;
import dev.fleetgate.policies.language.rego.syntax.SourceModule;
import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the names of one module mean where no variable hides them. */
final class ModuleNamespace {
  private static final Set<String> GONE_FROM_V1 =
      Set.of(
          "all",
          "any",
          "cast_array",
          "cast_boolean",
          "cast_null",
          "cast_object",
          "cast_set",
          "cast_string",
          "net.cidr_overlap",
          "re_match",
          "set_diff");

  private static final Builtin TRACE =
      new Builtin() {
        @Override
        public int arity() {
          return 1;
        }

        @Override
        public boolean isPure() {
          return true;
        }

        @Override
        public @Nullable Value call(Value[] arguments, RegoMeter meter) {
          return arguments[0] instanceof StringValue ? BoolValue.TRUE : null;
        }
      };

  final DocumentNode packageNode;
  final boolean strict;
  private final ProgramTables tables;
  private final Map<String, List<String>> imports = new HashMap<>();

  /** The first names of the package's rules, from all its modules. */
  private final Set<String> rules;

  ModuleNamespace(
      SourceModule module, DocumentNode packageNode, Set<String> rules, ProgramTables tables) {
    this.packageNode = packageNode;
    this.strict = module.strict();
    this.rules = rules;
    this.tables = tables;
    for (SourceModule.Import imported : module.imports()) {
      List<String> path = imported.path();
      if (path.size() < 2 || !path.subList(0, 2).equals(List.of("data", DocumentTree.LIBRARIES))) {
        String reason = "only data.lib, future and rego.v1 can be imported";
        throw new InvalidSource(
            imported.position(), "cannot import " + String.join(".", path) + ": " + reason);
      }
      if (imports.put(imported.alias(), path.subList(2, path.size())) != null && strict) {
        throw new InvalidSource(
            imported.position(), "import must not shadow import " + imported.alias());
      }
    }
  }

  static boolean isRoot(String name) {
    return name.equals("input") || name.equals("data");
  }

  boolean defines(String name) {
    return isRoot(name) || imports.containsKey(name) || rules.contains(name);
  }

  /** The reference that starts at a name which this namespace defines. */
  Lookup lookup(String name, List<Operand> steps, SourcePosition position) {
    if (imports.containsKey(name)) {
      return descend(tables.tree.libraries, prefixed(imports.get(name), steps));
    } else if (rules.contains(name)) {
      return descend(packageNode, prefixed(List.of(name), steps));
    } else if (name.equals("input")) {
      return new Lookup(new Operand.InputRoot(), steps);
    }
    String first = steps.isEmpty() ? "" : constantText(steps.get(0)).orElse("");
    if (first.equals(DocumentTree.LIBRARIES)) {
      return descend(tables.tree.libraries, steps.subList(1, steps.size()));
    } else if (first.equals(tables.externalRoot)) {
      ExternalUse use =
          new ExternalUse(steps.stream().map(ModuleNamespace::constantText).toList(), position);
      return new Lookup(new Operand.ExternalRoot(use), steps.subList(1, steps.size()));
    }
    throw new InvalidSource(
        position,
        "disallowed ref data%s: only data.lib and data.%s can be read"
            .formatted(first.isEmpty() ? "" : "." + first, tables.externalRoot));
  }

  /** Null if the name is not a function's. */
  @Nullable Routine function(List<String> name, SourcePosition position) {
    if (defines(name.get(0))) {
      Lookup lookup =
          lookup(name.get(0), prefixed(name.subList(1, name.size()), List.of()), position);
      return lookup.root() instanceof Operand.NodeRoot root
              && lookup.steps().isEmpty()
              && root.node().isCallable()
          ? new Routine.Defined(root.node())
          : null;
    }
    String dotted = String.join(".", name);
    if (strict && GONE_FROM_V1.contains(dotted)) {
      throw new InvalidSource(
          position, "deprecated built-in function calls in expression: " + dotted);
    }
    if (tables.hostFunctions.contains(dotted)) {
      return new Routine.BuiltIn(dotted, new HostBuiltin(dotted));
    }
    Builtin builtin = dotted.equals("trace") ? TRACE : Builtins.find(dotted);
    return builtin == null ? null : new Routine.BuiltIn(dotted, builtin);
  }

  /** Follows constant steps down to a rule, or as far as the tree goes. */
  private static Lookup descend(DocumentNode start, List<Operand> steps) {
    DocumentNode node = start;
    int used = 0;
    while (node.entries.isEmpty()
        && used < steps.size()
        && steps.get(used) instanceof Literal key) {
      DocumentNode child = node.children.get(key.value());
      if (child == null) {
        return new Lookup(new Operand.AddedRoot(node), steps.subList(used, steps.size()));
      }
      node = child;
      used++;
    }
    return new Lookup(new Operand.NodeRoot(node), steps.subList(used, steps.size()));
  }

  private static List<Operand> prefixed(List<String> names, List<Operand> steps) {
    List<Operand> all = new ArrayList<>();
    names.forEach(name -> all.add(new Literal(new StringValue(name))));
    all.addAll(steps);
    return all;
  }

  private static Optional<String> constantText(Operand step) {
    return step instanceof Literal literal && literal.value() instanceof StringValue text
        ? Optional.of(text.value())
        : Optional.empty();
  }
}
