package dev.fleetgate.policies.language.cel.eval;

import static java.util.Objects.requireNonNull;

import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.ast.CelExpr;
import dev.fleetgate.policies.language.cel.check.Declarations;
import dev.fleetgate.policies.language.cel.check.InvalidExpression;
import dev.fleetgate.policies.language.cel.runtime.CelMeter;
import dev.fleetgate.policies.language.cel.runtime.Inputs;
import dev.fleetgate.policies.language.cel.runtime.TypeValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns a checked tree into nodes: names become slots, and constants are computed. */
public final class CelPlanner {
  /** A thread's stack holds several times this many nodes' calls. */
  private static final int MAX_DEPTH = 1000;

  private static final String VARIABLES = "variables";

  final Declarations declared;
  private final CelAbstractSyntaxTree tree;
  private final Map<String, PolicyVariable> variables;
  private final List<String> locals = new ArrayList<>();
  private int slots;
  private int size;
  private int depth;
  private int deepest;

  private CelPlanner(
      CelAbstractSyntaxTree tree, Declarations declared, Map<String, PolicyVariable> variables) {
    this.tree = tree;
    this.declared = declared;
    this.variables = variables;
  }

  /** Throws {@link InvalidExpression} for a constant that cannot be computed. */
  public static CelProgram plan(
      CelAbstractSyntaxTree tree, Declarations declared, Map<String, PolicyVariable> variables) {
    CelPlanner planner = new CelPlanner(tree, declared, variables);
    CelNode root = planner.plan(tree.getExpr());
    if (planner.deepest > MAX_DEPTH) {
      throw new InvalidExpression(
          "expression is nested deeper than " + MAX_DEPTH + " levels, counting its variables");
    }
    return new CelProgram(root, planner.slots, planner.size, planner.deepest);
  }

  CelNode plan(CelExpr expr) {
    size++;
    deepest = Math.max(deepest, ++depth);
    CelNode node =
        switch (expr.getKind()) {
          case CONSTANT -> literal(expr);
          case IDENT -> identifier(expr);
          case SELECT -> select(expr.select());
          case CALL -> new CelCallPlanner(this, expr).plan();
          case LIST -> list(expr);
          case MAP -> map(expr);
          case STRUCT -> struct(expr.struct());
          case COMPREHENSION -> new MacroPlanner(this, expr.comprehension()).plan();
          case NOT_SET -> throw invalid(expr, "expression is incomplete");
        };
    depth--;
    return node;
  }

  /** The number of nodes so far. */
  int size() {
    return size;
  }

  /** Gives the name a slot, until that is closed. */
  int open(String name) {
    locals.add(name);
    slots = Math.max(slots, locals.size());
    return locals.size() - 1;
  }

  /** Closes the slot, and those opened after it. */
  void close(int slot) {
    locals.subList(slot, locals.size()).clear();
  }

  List<String> overloadIds(CelExpr call) {
    return tree.getReferenceOrThrow(call.id()).overloadIds();
  }

  InvalidExpression invalid(CelExpr expr, String message) {
    return new InvalidExpression(tree, expr, message);
  }

  /** Evaluates a node whose operands are all constant. The value may be an error. */
  static Constant fold(CelNode node) {
    return new Constant(node.evaluate(new CelFrame(Inputs.NONE, CelMeter.forConstants())));
  }

  SelectionChain field(CelExpr operand, String name, boolean optional) {
    return start(operand).then(selector(operand, name), optional);
  }

  private CelNode literal(CelExpr expr) {
    Constant literal = Constant.of(expr.constant());
    if (literal.value() instanceof DoubleValue number && Double.isInfinite(number.value())) {
      throw invalid(expr, "invalid double literal");
    }
    return literal;
  }

  private CelNode select(CelExpr.CelSelect select) {
    CelExpr operand = select.operand();
    return select.testOnly()
        ? start(operand).test(selector(operand, select.field()))
        : field(operand, select.field(), false);
  }

  private SelectionChain start(CelExpr operand) {
    return SelectionChain.to(isVariables(operand) ? new Constant(NullValue.NULL) : plan(operand));
  }

  private Selector selector(CelExpr operand, String name) {
    if (!isVariables(operand)) {
      return new Selector.FieldName(new StringValue(name));
    }
    PolicyVariable variable = requireNonNull(variables.get(name));
    deepest = Math.max(deepest, depth + 3 + variable.program().depth());
    return new Selector.VariableField(variable);
  }

  private boolean isVariables(CelExpr expr) {
    return expr.getKind() == CelExpr.ExprKind.Kind.IDENT
        && !locals.contains(expr.ident().name())
        && globalName(expr.ident().name()).equals(VARIABLES);
  }

  private CelNode identifier(CelExpr expr) {
    int slot = locals.lastIndexOf(expr.ident().name());
    if (slot >= 0) {
      CelNode local = new LoopVariable(slot);
      return expr.ident().name().equals(MacroPlanner.RECEIVER) ? local : SelectionChain.to(local);
    }
    String name = globalName(expr.ident().name());

    if (name.equals(VARIABLES)) {
      throw invalid(expr, "'variables' as a whole is not supported; select one by its name");
    }
    if (!declared.identifiers().containsKey(name)) {
      return new Constant(new TypeValue(name));
    }
    // So that the inputs find it among their literals by identity.
    String variable = name.intern();
    return SelectionChain.to(frame -> frame.input(variable));
  }

  /** A leading dot reaches past a loop variable of the same name. */
  public static String globalName(String name) {
    return name.startsWith(".") ? name.substring(1) : name;
  }

  private CelNode list(CelExpr expr) {
    List<AggregateLiterals.Item> items = new ArrayList<>();
    for (CelExpr element : expr.list().elements()) {
      boolean optional = expr.list().optionalIndices().contains(items.size());
      items.add(new AggregateLiterals.Item(plan(element), optional));
    }
    CelNode list = new AggregateLiterals.ListLiteral(List.copyOf(items));
    return items.stream().allMatch(item -> item.node() instanceof Constant) ? fold(list) : list;
  }

  private CelNode map(CelExpr expr) {
    List<AggregateLiterals.Entry> entries = new ArrayList<>();
    boolean constant = true;
    for (CelExpr.CelMap.Entry entry : expr.map().entries()) {
      CelNode key = plan(entry.key());
      CelNode value = plan(entry.value());
      constant &= key instanceof Constant && value instanceof Constant;
      entries.add(
          new AggregateLiterals.Entry(
              key, new AggregateLiterals.Item(value, entry.optionalEntry())));
    }
    CelNode map = new AggregateLiterals.MapLiteral(List.copyOf(entries));
    return constant ? fold(map) : map;
  }

  private CelNode struct(CelExpr.CelStruct struct) {
    List<AggregateLiterals.Entry> entries = new ArrayList<>();
    for (CelExpr.CelStruct.Entry entry : struct.entries()) {
      entries.add(
          new AggregateLiterals.Entry(
              new Constant(new StringValue(entry.fieldKey())),
              new AggregateLiterals.Item(plan(entry.value()), entry.optionalEntry())));
    }
    return new AggregateLiterals.StructLiteral(
        new TypeValue(struct.messageName()), List.copyOf(entries));
  }
}
