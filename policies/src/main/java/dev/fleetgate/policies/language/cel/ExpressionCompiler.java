package dev.fleetgate.policies.language.cel;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.fleetgate.policies.language.cel.check.CelIssue;
import dev.fleetgate.policies.language.cel.check.CelTypeChecker;
import dev.fleetgate.policies.language.cel.check.Declarations;
import dev.fleetgate.policies.language.cel.check.InvalidExpression;
import dev.fleetgate.policies.language.cel.eval.CelPlanner;
import dev.fleetgate.policies.language.cel.eval.CelProgram;
import dev.fleetgate.policies.language.cel.eval.PolicyVariable;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.analysis.AbstractValue;
import dev.fleetgate.policies.spi.analysis.Assumptions;
import dev.fleetgate.policies.spi.analysis.OutcomeOnCreate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/** Compiles the expressions of one policy. Used on one thread. */
public final class ExpressionCompiler {
  private final CelEnvironment environment;
  private final Map<String, CelType> variableTypes = new HashMap<>();
  private final Map<String, PolicyVariable> variables = new HashMap<>();
  private final Map<String, AbstractValue> onCreation = new HashMap<>();
  private final List<Map.Entry<String, CelExpr>> variableTrees = new ArrayList<>();
  private final IdentityHashMap<Expression, CelExpr> trees = new IdentityHashMap<>();
  private final boolean exactVariables;
  private int declared;

  /** It adds {@code variables} to the environment. */
  public ExpressionCompiler(CelEnvironment environment) {
    this(environment, false);
  }

  private ExpressionCompiler(CelEnvironment environment, boolean exactVariables) {
    this.exactVariables = exactVariables;
    this.environment = environment.with(new CelVariable("variables", Declarations.VARIABLES));
  }

  /** One in which a variable keeps a type such as {@code optional(int)}, and is not {@code dyn}. */
  public static ExpressionCompiler withExactVariables(CelEnvironment environment) {
    return new ExpressionCompiler(environment, true);
  }

  /**
   * Makes {@code variables.<name>} visible to what is compiled later. A variable with issues is
   * declared too, as {@code dyn}, so that one mistake is reported once.
   */
  public List<CelIssue> declareVariable(String name, String source) {
    try {
      Declarations scope = declarations(environment);
      CelAbstractSyntaxTree checked = CelTypeChecker.check(source, scope);
      declare(name, checked.getResultType(), CelPlanner.plan(checked, scope, variables));
      onCreation.put(name, onCreation(checked, environment));
      variableTrees.add(Map.entry(name, checked.getExpr()));
      return List.of();
    } catch (InvalidExpression invalid) {
      declare(name, SimpleType.DYN, CelProgram.failing("it does not compile"));
      return invalid.issues();
    }
  }

  public CelCompilation compile(String source, ExpressionKind kind) {
    try {
      CelEnvironment visible = kind.scope().apply(environment);
      Declarations scope = declarations(visible);
      CelAbstractSyntaxTree checked = CelTypeChecker.check(source, scope);
      CelTypeChecker.requireResult(checked, kind.resultTypes());
      Expression expression =
          new Expression(
              source,
              kind,
              CelPlanner.plan(checked, scope, variables),
              new OutcomeOnCreate(onCreation(checked, visible)),
              kind.computedFields().apply(checked));
      trees.put(expression, checked.getExpr());
      return new CelCompilation.Compiled(expression);
    } catch (InvalidExpression invalid) {
      return new CelCompilation.Rejected(invalid.issues());
    }
  }

  /**
   * Analyses the expressions that were compiled after its last variable, given the assumptions and
   * one variable's value. Once all is compiled, any thread may ask.
   */
  public Function<Expression, AbstractValue> analysis(
      Assumptions assumptions, String variable, Value value) {
    Map<String, AbstractValue> values = new HashMap<>();
    AbstractValue known = AbstractValue.known(value);
    CelEnvironment given =
        environment.with(new CelVariable(variable, SimpleType.DYN, any -> known));
    CelAnalyzer analyzer = CelAnalyzer.of(given, assumptions, values);
    variableTrees.forEach(tree -> values.put(tree.getKey(), analyzer.analyze(tree.getValue())));
    return expression -> analyzer.analyze(requireNonNull(trees.get(expression)));
  }

  /** The calls of the wanted functions, in all that it has compiled. */
  public List<CallSite> calls(Predicate<String> wanted) {
    CallFinder finder = new CallFinder(wanted);
    variableTrees.forEach(tree -> finder.visitVariable(tree.getKey(), tree.getValue()));
    trees.values().forEach(finder::visitExpression);
    return finder.found();
  }

  private AbstractValue onCreation(CelAbstractSyntaxTree checked, CelEnvironment visible) {
    return CelAnalyzer.of(visible, Assumptions.CREATE, onCreation).analyze(checked.getExpr());
  }

  private void declare(String name, CelType type, CelProgram program) {
    variableTypes.put(name, exactVariables ? type : Declarations.erase(type));
    variables.put(name, new PolicyVariable(name, declared++, program));
  }

  private Declarations declarations(CelEnvironment visible) {
    return new Declarations(
        visible.libraries(),
        Maps.transformValues(visible.variables(), CelVariable::type),
        variableTypes);
  }
}
