package dev.fleetgate.policies.language.rego.compile;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.language.rego.compile.Operand.Composite;
import dev.fleetgate.policies.language.rego.compile.Operand.Lookup;
import dev.fleetgate.policies.language.rego.compile.Operand.Variable;
import dev.fleetgate.policies.language.rego.eval.BodyStep;
import dev.fleetgate.policies.language.rego.eval.Composites;
import dev.fleetgate.policies.language.rego.eval.Document;
import dev.fleetgate.policies.language.rego.eval.Fields;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Constant;
import dev.fleetgate.policies.language.rego.eval.RuleBody;
import dev.fleetgate.policies.language.rego.eval.Scan;
import dev.fleetgate.policies.language.rego.syntax.Term.Shape;
import dev.fleetgate.policies.language.rego.value.RegoType;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.StringValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Plans operands: as values, as loops where a reference has unbound steps, and as patterns. */
record OperandPlanner(
    ProgramTables tables, Bindings bindings, Emitter emitter, Consumer<List<Clause>> bodies) {

  /** Evaluates every reference in the operand here, and leaves variables in their place. */
  Operand hoist(Operand operand) {
    Operand rest = hoistInside(operand);
    return rest instanceof Lookup
        ? bindings.name(emitter.store(value(rest)), emitter.position)
        : rest;
  }

  /** As {@link #hoist}, but an operand that is itself a reference stays one. */
  Operand hoistInside(Operand operand) {
    if (!(operand instanceof Lookup || operand instanceof Composite)) {
      return operand;
    }
    List<Operand> parts = new ArrayList<>();
    for (Operand part : operand.parts()) {
      parts.add(hoist(part));
    }
    return operand instanceof Lookup lookup
        ? new Lookup(lookup.root(), parts)
        : new Composite(((Composite) operand).shape(), parts);
  }

  List<RegoNode> values(List<Operand> operands) {
    List<RegoNode> nodes = new ArrayList<>();
    for (Operand operand : operands) {
      nodes.add(value(operand));
    }
    return nodes;
  }

  RegoNode value(Operand operand) {
    if (operand instanceof Operand.Literal literal) {
      return new Constant(literal.value());
    } else if (operand instanceof Variable variable) {
      return bindings.get(variable);
    } else if (operand instanceof Lookup lookup) {
      return lookup(lookup);
    } else if (operand instanceof Operand.Comprehension comprehension) {
      return comprehension(comprehension);
    }
    emitter.descend(1);
    List<RegoNode> parts = values(operand.parts());
    emitter.ascend(1);
    if (operand instanceof Operand.Template template) {
      return new Composites.Template(template.texts(), parts, template.position());
    }
    return tables.fold(new Composites.Literal(((Composite) operand).shape(), parts), parts);
  }

  private RegoNode comprehension(Operand.Comprehension comprehension) {
    CodeFingerprint fingerprint = CodeFingerprint.of(comprehension, tables);
    if (fingerprint.usesAnyOf(bindings)) {
      return collector(comprehension);
    }
    emitter.descend(2);
    RegoNode node = fingerprint.reusing(collector(comprehension));
    emitter.ascend(2);
    return new Document(tables.newDocument(), node);
  }

  private RegoNode collector(Operand.Comprehension comprehension) {
    List<RegoNode> head = new ArrayList<>();
    RuleBody body =
        emitter.closure(
            () -> {
              bodies.accept(comprehension.body());
              head.addAll(values(comprehension.head()));
            });
    return new Composites.Comprehension(
        comprehension.shape(), body, List.copyOf(head), comprehension.position());
  }

  private RegoNode lookup(Lookup lookup) {
    List<Operand> steps = lookup.steps();
    emitter.descend(steps.size());
    RegoNode node = root(lookup.root());
    int next = 0;
    while (next < steps.size()) {
      Operand step = steps.get(next);
      List<String> names =
          node instanceof Document || node instanceof Constant ? List.of() : names(steps, next);
      if (!names.isEmpty()) {
        node = new Fields(node, names);
      } else if (!bindings.isGround(step)) {
        node = scan(node, step);
      } else if (node instanceof Document document) {
        node = new Document.Member(document, value(step));
      } else {
        RegoNode key = value(step);
        node = tables.fold(new RegoNode.Index(node, key), List.of(node, key));
      }
      next += Math.max(1, names.size());
    }
    emitter.ascend(steps.size());
    return node;
  }

  /** The run of constant strings that starts at a step. */
  private static List<String> names(List<Operand> steps, int from) {
    List<String> names = new ArrayList<>();
    for (Operand step : steps.subList(from, steps.size())) {
      if (!(step instanceof Operand.Literal literal
          && literal.value() instanceof StringValue name)) {
        break;
      }
      names.add(name.value());
    }
    return names;
  }

  private RegoNode root(Operand.Root root) {
    if (root instanceof Operand.VariableRoot variable) {
      return bindings.get(variable.variable());
    } else if (root instanceof Operand.NodeRoot start) {
      ProgramTables.Planned<RegoNode> planned = requireNonNull(tables.documents.get(start.node()));
      emitter.reach(planned.depth());
      return planned.code();
    } else if (root instanceof Operand.AddedRoot added) {
      return RegoNode.added(added.node().number);
    } else if (root instanceof Operand.ExternalRoot external) {
      tables.externalUses.add(external.use());
      return RegoNode.external(tables.externalUses.size() - 1);
    }
    return new RegoNode.Input();
  }

  /** Loops over the members whose keys match the pattern, or over all if there is none. */
  RegoNode scan(RegoNode collection, @Nullable Operand key) {
    RegoNode.Slot value = bindings.newSlot();
    if (key == null || (key instanceof Variable variable && variable.name().equals("_"))) {
      emitter.fork(rest -> new Scan(collection, Scan.NO_KEY, value.index(), rest));
    } else {
      RegoNode.Slot found = bindings.newSlot();
      emitter.fork(rest -> new Scan(collection, found.index(), value.index(), rest));
      match(key, found);
    }
    return value;
  }

  /** Unifies a pattern, which has no reference with unbound steps, with a value. */
  void match(Operand pattern, RegoNode value) {
    if (pattern instanceof Variable variable && !bindings.isBound(variable)) {
      bindings.bind(variable.number(), emitter.store(value));
    } else if (pattern instanceof Composite composite
        && composite.shape() != Shape.SET
        && !bindings.isGround(pattern)) {
      destructure(composite, emitter.store(value));
    } else {
      emitter.check(new BodyStep.Equal(value(pattern), value));
    }
  }

  private void destructure(Composite pattern, RegoNode value) {
    List<Operand> parts = pattern.parts();
    if (pattern.shape() == Shape.ARRAY) {
      emitter.check(new BodyStep.Sized(value, RegoType.ARRAY, parts.size()));
      for (int i = 0; i < parts.size(); i++) {
        match(parts.get(i), new RegoNode.Index(value, new Constant(new IntValue(i))));
      }
    } else {
      emitter.check(new BodyStep.Sized(value, RegoType.OBJECT, parts.size() / 2));
      for (int i = 0; i < parts.size(); i += 2) {
        match(parts.get(i + 1), new RegoNode.Index(value, value(parts.get(i))));
      }
    }
  }
}
