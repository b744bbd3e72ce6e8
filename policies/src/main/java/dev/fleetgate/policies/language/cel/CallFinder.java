package dev.fleetgate.policies.language.cel;

import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.fleetgate.policies.language.cel.check.Subexpressions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Collects the calls of some functions in one policy's expressions. Used on one thread. */
final class CallFinder {
  private static final String VARIABLES = "variables";

  private final Predicate<String> wanted;
  private final Map<String, CallSite.Argument> variables = new HashMap<>();
  private final List<CallSite> found = new ArrayList<>();

  CallFinder(Predicate<String> wanted) {
    this.wanted = wanted;
  }

  /** Variables come in the order of their declaration. */
  void visitVariable(String name, CelExpr tree) {
    variables.put(name, visit(tree, false));
  }

  void visitExpression(CelExpr tree) {
    visit(tree, false);
  }

  List<CallSite> found() {
    return List.copyOf(found);
  }

  /** {@code shadowed}: a loop around it has a variable named {@code variables}. */
  private CallSite.Argument visit(CelExpr expr, boolean shadowed) {
    boolean inner = shadowed || shadows(expr);
    List<CallSite.Argument> operands = new ArrayList<>();
    for (CelExpr child : Subexpressions.of(expr)) {
      operands.add(visit(child, inner));
    }
    return switch (expr.getKind()) {
      case CONSTANT ->
          expr.constant().getKind() == CelConstant.Kind.STRING_VALUE
              ? new CallSite.Argument(expr.constant().stringValue(), null)
              : CallSite.Argument.UNKNOWN;
      case SELECT -> shadowed ? CallSite.Argument.UNKNOWN : variable(expr.select());
      case CALL -> call(expr.call().function(), operands);
      default -> CallSite.Argument.UNKNOWN;
    };
  }

  private static boolean shadows(CelExpr expr) {
    if (expr.getKind() != CelExpr.ExprKind.Kind.COMPREHENSION) {
      return false;
    }
    CelExpr.CelComprehension loop = expr.comprehension();
    return List.of(loop.iterVar(), loop.iterVar2(), loop.accuVar()).contains(VARIABLES);
  }

  private CallSite.Argument variable(CelExpr.CelSelect select) {
    return !select.testOnly() && select.operand().identOrDefault().name().equals(VARIABLES)
        ? variables.getOrDefault(select.field(), CallSite.Argument.UNKNOWN)
        : CallSite.Argument.UNKNOWN;
  }

  private CallSite.Argument call(String function, List<CallSite.Argument> operands) {
    if (!wanted.test(function)) {
      return CallSite.Argument.UNKNOWN;
    }
    CallSite call = new CallSite(function, List.copyOf(operands));
    found.add(call);
    return new CallSite.Argument(null, call);
  }
}
