package dev.fleetgate.policies.language.rego.eval;

import static org.objectweb.asm.Opcodes.IFNE;
import static org.objectweb.asm.Opcodes.IFNONNULL;
import static org.objectweb.asm.Opcodes.IFNULL;

import dev.fleetgate.policies.language.rego.builtin.Builtin;
import dev.fleetgate.policies.language.rego.eval.GeneratedMethod.Local;
import dev.fleetgate.policies.language.rego.eval.GeneratedMethod.Push;
import dev.fleetgate.policies.language.rego.eval.RuleDefinition.Branch;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Label;

/** Writes the code of the nodes that specialized programs have. */
record NodeWriter(GeneratedMethod out) {
  /** Writes the code that computes the node, and returns what then pushes its value. */
  Push value(RegoNode node, Label undefined) {
    if (node instanceof RegoNode.Constant constant) {
      return out.constant(Value.class, constant.value());
    } else if (node instanceof RegoNode.Known known) {
      return out.constant(Value.class, known.value());
    } else if (node instanceof RegoNode.Slot slot) {
      return out.slot(slot.index());
    } else if (node instanceof RegoNode.Input) {
      return out.call("input", out.frame);
    } else if (node instanceof Composites.Comprehension comprehension) {
      return comprehension(comprehension, undefined);
    } else if (node instanceof SingleValue rule) {
      return single(rule, undefined);
    }
    return out.defined(operation(node, undefined), undefined);
  }

  private List<Push> values(List<RegoNode> nodes, Label undefined) {
    List<Push> values = new ArrayList<>();
    nodes.forEach(node -> values.add(value(node, undefined)));
    return values;
  }

  /** Computes the operands, and returns the call that pushes the value or null. */
  private Push operation(RegoNode node, Label undefined) {
    if (node instanceof Fields fields) {
      Push value = value(fields.base(), undefined);
      for (String name : fields.names()) {
        value = out.call("field", value, out.constant(String.class, name), out.meter);
      }
      return value;
    } else if (node instanceof RegoNode.Index index) {
      List<Push> parts = values(List.of(index.collection(), index.key()), undefined);
      return out.call("index", parts.get(0), parts.get(1), out.meter);
    } else if (node instanceof BuiltinCall call) {
      return builtin(out.constant(Builtin.class, call.builtin()), call.arguments(), undefined);
    } else if (node instanceof SharedCall call) {
      Push code = out.constant(SharedCode.class, call.code());
      return call.arguments().isEmpty()
          ? out.call("rule", code, out.frame)
          : out.call("function", code, out.array(values(call.arguments(), undefined)), out.frame);
    } else if (node instanceof Composites.Literal literal) {
      Push parts = out.array(values(literal.parts(), undefined));
      return out.call("literal", out.constant(Composites.Literal.class, literal), parts, out.meter);
    } else if (node instanceof Composites.Template template) {
      Push parts = out.array(values(template.parts(), undefined));
      return out.call("join", out.constant(Composites.Template.class, template), parts, out.meter);
    }
    throw new GeneratedMethod.Unsuitable();
  }

  private Push builtin(Push builtin, List<RegoNode> nodes, Label undefined) {
    List<Push> arguments = values(nodes, undefined);
    return switch (arguments.size()) {
      case 1 -> out.call("unary", builtin, arguments.get(0), out.meter);
      case 2 -> out.call("binary", builtin, arguments.get(0), arguments.get(1), out.meter);
      default -> out.call("builtin", builtin, out.array(arguments), out.meter);
    };
  }

  private Push comprehension(Composites.Comprehension node, Label undefined) {
    String shape =
        switch (node.shape()) {
          case ARRAY -> "Array";
          case SET -> "Set";
          case OBJECT -> "Object";
        };
    Local builder = out.store(out.call("new" + shape, out.meter));
    new BodyWriter(out)
        .body(
            node.body(),
            () -> {
              List<Push> head = values(node.head(), undefined);
              Push add =
                  switch (node.shape()) {
                    case ARRAY -> out.call("addToArray", builder, head.get(0), out.meter);
                    case SET -> out.call("addToSet", builder, head.get(0));
                    case OBJECT -> out.call("addToObject", builder, head.get(0), head.get(1));
                  };
              add.write();
            });
    return out.store(out.call("build" + shape, builder));
  }

  /** As {@link SingleValue#evaluate}. */
  private Push single(SingleValue rule, Label undefined) {
    Local found = out.store(out.none());
    for (RuleDefinition definition : rule.definitions()) {
      definition(definition, found, undefined);
    }
    RuleDefinition fallback = rule.fallback();
    if (fallback != null) {
      Label defined = new Label();
      out.jump(IFNONNULL, found, defined);
      definition(fallback, found, undefined);
      out.mark(defined);
    }
    out.jump(IFNULL, found, undefined);
    return found;
  }

  private void definition(RuleDefinition definition, Local found, Label undefined) {
    Label done = new Label();
    List<Branch> branches = definition.branches();
    if (branches.size() == 1 && branches.get(0).result() instanceof RegoNode.Constant constant) {
      out.jump(IFNE, out.call("repeats", found, value(constant, undefined), out.meter), done);
    }
    for (Branch branch : branches) {
      boolean needsAll = branch.body().forks() && !(branch.result() instanceof RegoNode.Constant);
      Local own = out.store(out.none());
      new BodyWriter(out)
          .body(
              branch.body(),
              () -> {
                own.set(value(branch.result(), undefined));
                found.set(out.call("agreed", found, own, out.meter));
                if (!needsAll) {
                  out.jump(done);
                }
              });
      out.jump(IFNONNULL, own, done);
    }
    out.mark(done);
  }
}
