package dev.fleetgate.policies.language.rego.specialize;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.language.rego.eval.BuiltinCall;
import dev.fleetgate.policies.language.rego.eval.CallNodes;
import dev.fleetgate.policies.language.rego.eval.Composites;
import dev.fleetgate.policies.language.rego.eval.Document;
import dev.fleetgate.policies.language.rego.eval.Fields;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Constant;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Slot;
import dev.fleetgate.policies.model.value.StringValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Specializes nodes. Null stands for one that is always undefined. */
record TermSpecializer(SlotScope scope) {
  static final String PARAMETERS = "parameters";
  static final String REVIEW = "review";

  /** A function of so many steps is inlined. A larger one is worth a search for its result. */
  private static final int MAX_INLINED_CHECKS = 8;

  /** It may add steps to the block, which then run before the node. */
  @Nullable RegoNode of(RegoNode node, DraftBody out) {
    scope.program.spend();
    if (node instanceof Constant) {
      return node;
    } else if (node instanceof Slot slot) {
      return scope.get(slot.index());
    } else if (node instanceof RegoNode.Input) {
      return scope.program.input;
    }
    out.saved++;
    scope.program.descend();
    RegoNode special = compound(node, out);
    scope.program.ascend();
    return special;
  }

  /** For a constant or a variable, which cannot be undefined. */
  RegoNode atom(RegoNode node, DraftBody out) {
    return requireNonNull(of(node, out));
  }

  /** The nodes in their order, up to one that is undefined. */
  @Nullable List<RegoNode> all(List<RegoNode> nodes, DraftBody out) {
    List<RegoNode> special = new ArrayList<>();
    for (RegoNode node : nodes) {
      if (node instanceof CallNodes.Defined || node instanceof Document.Member) {
        // These add steps, which must not overtake the operands before them.
        special.replaceAll(earlier -> scope.store(earlier, out));
      }
      RegoNode next = of(node, out);
      if (next == null) {
        special.forEach(earlier -> scope.store(earlier, out));
        return null;
      }
      special.add(next);
    }
    return special;
  }

  private @Nullable RegoNode compound(RegoNode node, DraftBody out) {
    if (node instanceof Fields fields) {
      out.saved += fields.names().size();
      RegoNode base = of(fields.base(), out);
      return base == null ? null : fields(base, fields.names(), out);
    } else if (node instanceof RegoNode.Index index) {
      List<RegoNode> parts = all(List.of(index.collection(), index.key()), out);
      return parts == null ? null : index(parts.get(0), parts.get(1), out);
    } else if (node instanceof Document document) {
      return scope.program.rule(document, Map.of());
    } else if (node instanceof Document.Member member) {
      return member(member, out);
    } else if (node instanceof BuiltinCall call) {
      return builtin(call, out);
    } else if (node instanceof CallNodes.Defined call) {
      return defined(call, out);
    } else if (node instanceof Composites.Comprehension comprehension) {
      int outer = scope.frameSize();
      return foldIfClosed(comprehension(comprehension, out), outer, out);
    } else if (node instanceof Composites.Literal literal) {
      List<RegoNode> parts = all(literal.parts(), out);
      return parts == null
          ? null
          : fold(new Composites.Literal(literal.shape(), parts), parts, out);
    } else if (node instanceof Composites.Template template) {
      List<RegoNode> parts = requireNonNull(all(template.parts(), out));
      return fold(
          new Composites.Template(template.texts(), parts, template.position()), parts, out);
    }
    throw new Unspecializable();
  }

  RegoNode comprehension(Composites.Comprehension plain, DraftBody out) {
    DraftBody body = new DraftBody(out.copies);
    List<RegoNode> head =
        new BodySpecializer(scope, Map.of()).solutions(plain.body(), plain.head(), body);
    return new Composites.Comprehension(plain.shape(), body.build(), head, plain.position());
  }

  private @Nullable RegoNode fields(RegoNode base, List<String> names, DraftBody out) {
    if (names.isEmpty()) {
      return base;
    } else if (scope.program.isInput(base)) {
      RegoNode member = ofInput(names.get(0));
      return member == null ? null : fields(member, names.subList(1, names.size()), out);
    } else if (base instanceof Fields outer) {
      return new Fields(
          outer.base(), Stream.concat(outer.names().stream(), names.stream()).toList());
    }
    return fold(new Fields(base, names), List.of(base), out);
  }

  private @Nullable RegoNode ofInput(String name) {
    return switch (name) {
      case PARAMETERS -> new Constant(scope.program.parameters);
      case REVIEW -> new RegoNode.Input();
      default -> null;
    };
  }

  @Nullable RegoNode index(RegoNode collection, RegoNode key, DraftBody out) {
    if (key instanceof Constant constant && constant.value() instanceof StringValue name) {
      return fields(collection, List.of(name.value()), out);
    }
    return fold(new RegoNode.Index(collection, key), List.of(collection, key), out);
  }

  private @Nullable RegoNode member(Document.Member member, DraftBody out) {
    RegoNode key = of(member.key(), out);
    if (key == null) {
      return null;
    }
    RegoNode wanted = scope.store(key, out);
    RegoNode document = scope.program.rule(member.document(), Map.of());
    return document == null ? null : index(document, wanted, out);
  }

  private @Nullable RegoNode builtin(BuiltinCall call, DraftBody out) {
    List<RegoNode> arguments = all(call.arguments(), out);
    if (arguments == null) {
      return null;
    }
    // Templates reach their parameters this way, in case a constraint has none.
    if (call.name().equals("object.get")
        && scope.program.isInput(arguments.get(0))
        && arguments.get(1) instanceof Constant key
        && key.value() instanceof StringValue name
        && SlotScope.isAtom(arguments.get(2))) {
      return Objects.requireNonNullElse(ofInput(name.value()), arguments.get(2));
    }
    for (RegoNode argument : arguments) {
      // A text may be a pattern, whose compiling takes time even if it fails.
      scope.program.meter.work(
          argument instanceof Constant text ? text.value().text().length() / 4 : 0);
    }
    BuiltinCall special = BuiltinCall.of(call.name(), call.builtin(), arguments);
    scope.program.meter.allocate(special.builtin().bytesHeld());
    return fold(special, arguments, out);
  }

  private @Nullable RegoNode defined(CallNodes.Defined call, DraftBody out) {
    List<RegoNode> arguments = all(call.arguments(), out);
    if (arguments == null) {
      return null;
    }
    arguments.replaceAll(argument -> scope.store(argument, out));
    Specializer.Variant variant = scope.program.function(call.function(), arguments);
    List<RegoNode> remaining = arguments.stream().filter(Slot.class::isInstance).toList();
    if (remaining.isEmpty() && !variant.readsReview()) {
      return scope.program.fold(variant.call(List.of()), 0, out);
    }
    // Without arguments it would be paid for only once, as a rule is.
    return remaining.isEmpty()
            || (variant.checks() <= MAX_INLINED_CHECKS && scope.program.mayGrow())
        ? new RuleSpecializer(scope.inlined(arguments)).inline(call.function(), out)
        : variant.call(remaining);
  }

  private @Nullable RegoNode fold(RegoNode node, List<RegoNode> operands, DraftBody out) {
    for (RegoNode operand : operands) {
      if (!(operand instanceof Constant)) {
        return node;
      }
    }
    return scope.program.fold(node, 0, out);
  }

  private @Nullable RegoNode foldIfClosed(RegoNode node, int outerSlots, DraftBody out) {
    return CodeSignature.of(node, scope.program).isClosed(outerSlots)
        ? scope.program.fold(node, scope.frameSize(), out)
        : node;
  }
}
