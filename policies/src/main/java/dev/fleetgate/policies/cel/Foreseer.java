package dev.fleetgate.policies.cel;

import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.fleetgate.policies.cel.check.Children;
import dev.fleetgate.policies.foresight.Guess;
import dev.fleetgate.policies.foresight.Guess.Kind;
import dev.fleetgate.policies.foresight.Logic;
import dev.fleetgate.policies.foresight.Mark;
import dev.fleetgate.policies.foresight.Outlook;
import dev.fleetgate.policies.foresight.Premise;
import dev.fleetgate.policies.value.IntValue;
import dev.fleetgate.policies.value.NullValue;
import dev.fleetgate.policies.value.StringValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Evaluates a checked tree as far as a premise allows, visiting each node once.
 *
 * @param locals the variables of the loops around the node
 */
record Foreseer(Premise premise, Map<String, Outlook> variables, Map<String, Guess> locals) {
  static Outlook outlook(CelExpr root, Map<String, Outlook> variables) {
    return Outlook.of(premise -> new Foreseer(premise, variables, Map.of()).guess(root));
  }

  private Guess guess(CelExpr expr) {
    return switch (expr.getKind()) {
      case CONSTANT -> constant(expr.constant());
      case IDENT -> identifier(expr.ident().name());
      case SELECT -> select(expr.select());
      case CALL -> call(expr);
      case COMPREHENSION -> loop(expr.comprehension());
      case LIST -> {
        List<Guess> items = children(expr);
        yield Guess.strings(Kind.LIST, items).orElseGet(() -> Guess.from(items));
      }
      case MAP, STRUCT, NOT_SET -> Guess.from(children(expr));
    };
  }

  private List<Guess> children(CelExpr expr) {
    List<Guess> guesses = new ArrayList<>();
    for (CelExpr child : Children.of(expr)) {
      guesses.add(guess(child));
    }
    return guesses;
  }

  private static Guess constant(CelConstant constant) {
    return switch (constant.getKind()) {
      case NULL_VALUE -> Guess.constant(NullValue.NULL);
      case BOOLEAN_VALUE -> Guess.truth(constant.booleanValue());
      case INT64_VALUE -> Guess.constant(new IntValue(constant.int64Value()));
      case STRING_VALUE -> Guess.constant(new StringValue(constant.stringValue()));
      default -> Guess.UNKNOWN;
    };
  }

  private Guess identifier(String name) {
    Guess local = locals.get(name);
    if (local != null) {
      return local;
    }
    return switch (global(name)) {
      case "object" -> premise.object();
      case "oldObject" -> premise.oldObject();
      case "request" -> Guess.of(Kind.REQUEST);
      case "authorizer", "authorizer.requestResource" -> Guess.of(Kind.USER);
      default -> Guess.UNKNOWN;
    };
  }

  private static String global(String name) {
    return name.startsWith(".") ? name.substring(1) : name;
  }

  private Guess select(CelExpr.CelSelect select) {
    if (isVariables(select.operand())) {
      return select.testOnly() ? Guess.UNKNOWN : variable(select.field());
    }
    Guess owner = guess(select.operand());
    return select.testOnly()
        ? isPresent(premise.member(owner, select.field()))
        : member(owner, select.field());
  }

  private boolean isVariables(CelExpr expr) {
    return expr.getKind() == CelExpr.ExprKind.Kind.IDENT
        && !locals.containsKey(expr.ident().name())
        && global(expr.ident().name()).equals("variables");
  }

  private Guess variable(String name) {
    Outlook outlook = variables.get(name);
    return outlook == null ? Guess.UNKNOWN : outlook.on(premise);
  }

  /** To select what is missing is an error, unless an optional selection came before. */
  private Guess member(Guess owner, String key) {
    Guess member = premise.member(owner, key);
    if (member.kind() != Kind.MISSING || owner.kind() == Kind.MISSING) {
      return member;
    }
    boolean ofObject = owner.isNull() && owner.marks().contains(Mark.OPERATION);
    return (ofObject ? Guess.of(Kind.UNKNOWN, Mark.NEEDS_OBJECT) : Guess.UNKNOWN).after(member);
  }

  private static Guess isPresent(Guess member) {
    return switch (member.kind()) {
      case MISSING -> Guess.FALSE.after(member);
      case OPERATION -> Guess.TRUE;
      default -> Guess.from(List.of(member));
    };
  }

  private Guess call(CelExpr expr) {
    String function = expr.call().function();
    if (function.equals("_?._") && isVariables(expr.call().args().get(0))) {
      return Guess.from(List.of(variable(expr.call().args().get(1).constant().stringValue())));
    }
    List<Guess> all = children(expr);
    Guess first = all.isEmpty() ? Guess.UNKNOWN : all.get(0);
    Guess second = all.size() < 2 ? Guess.UNKNOWN : all.get(1);
    boolean keyed = second.value() instanceof StringValue;
    return switch (function) {
      case "_&&_" -> Logic.all(all);
      case "_||_" -> Logic.any(all);
      case "!_" -> Logic.not(first);
      case "_==_" -> Logic.equal(first, second);
      case "_!=_" -> Logic.not(Logic.equal(first, second));
      case "_>_" -> Logic.greater(first, second);
      case "@in" -> Logic.contains(second, first);
      case "size" -> Logic.size(first);
      case "_?_:_" -> choose(first, second, all.get(2));
      case "dyn" -> first;
      case "_[_]" ->
          keyed
              ? member(first, second.value().text()).after(second)
              : Guess.from(all).after(member(first, ""));
      case "_?._", "_[?_]" ->
          keyed ? premise.member(first, second.value().text()).after(second) : Guess.from(all);
      case "value" ->
          first.kind() == Kind.MISSING
              ? Guess.of(Kind.UNKNOWN, Mark.NEEDS_OBJECT)
              : Guess.from(all);
      case "hasValue" -> isPresent(first);
      case "orValue" ->
          switch (first.kind()) {
            case MISSING -> second.after(first);
            case OPERATION -> first;
            default -> Guess.from(all);
          };
      // It asks about that account, in place of the user.
      case "serviceAccount" -> Guess.from(all.subList(1, all.size())).after(first);
      default -> Guess.from(all);
    };
  }

  private static Guess choose(Guess condition, Guess then, Guess otherwise) {
    if (condition.is(true) || condition.is(false)) {
      return (condition.is(true) ? then : otherwise).after(condition);
    }
    return then.sameAs(otherwise)
        ? then.after(otherwise, condition.used())
        : Guess.from(List.of(condition, then, otherwise));
  }

  /** A step that leaves the accumulator as it began does so in every round. */
  private Guess loop(CelExpr.CelComprehension loop) {
    Guess range = guess(loop.iterRange());
    Guess start = guess(loop.accuInit());
    Guess end = start.after(range);
    if (!range.isCollection() || !range.value().items().isEmpty()) {
      Guess item = loop.iterVar2().isEmpty() ? range.anyItem() : Guess.UNKNOWN;
      Guess step =
          with(loop.iterVar(), item)
              .with(loop.iterVar2(), Guess.UNKNOWN)
              .with(loop.accuVar(), start)
              .guess(loop.loopStep());
      end =
          step.sameAs(start)
              ? step.after(start, range.used())
              : Guess.from(List.of(range, start, step));
    }
    return with(loop.accuVar(), end).guess(loop.result());
  }

  private Foreseer with(String name, Guess local) {
    Map<String, Guess> inner = new HashMap<>(locals);
    inner.put(name, local);
    return new Foreseer(premise, variables, inner);
  }
}
