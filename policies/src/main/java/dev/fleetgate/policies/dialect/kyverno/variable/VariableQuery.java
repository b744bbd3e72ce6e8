package dev.fleetgate.policies.dialect.kyverno.variable;

import dev.fleetgate.policies.language.jmespath.JmesPathException;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An expression that stands without braces, such as a {@code foreach} list or a context entry's
 * {@code jmesPath}. Its methods throw {@link VariableException}.
 */
public final class VariableQuery {
  private final VariableTemplate text;

  /** Null if its text holds variables. */
  private final @Nullable VariableExpression fixed;

  private final ExpressionSummary summary;

  /** Null if the policy's author wrote all of it. */
  private final @Nullable FactAccess access;

  private VariableQuery(
      VariableTemplate text,
      @Nullable VariableExpression fixed,
      ExpressionSummary summary,
      @Nullable FactAccess access) {
    this.text = text;
    this.fixed = fixed;
    this.summary = summary;
    this.access = access;
  }

  /** Never throws. Braces in the expression are JMESPath's own. */
  public static VariableQuery compile(String expression) {
    VariableExpression fixed = VariableExpression.compile(expression);
    return new VariableQuery(VariableTemplate.compile(""), fixed, fixed.summary(), null);
  }

  /** Never throws. Variables in the expression are substituted before it is evaluated. */
  public static VariableQuery compileTemplate(String expression) {
    VariableTemplate text = VariableTemplate.compile(expression);
    Value constant = text.constant();
    if (constant != null) {
      return compile(constant.text());
    }
    String outline = new TextTemplate(expression, DocumentPath.ROOT).outline();
    ExpressionSummary summary = ExpressionSummary.ofIncomplete(outline);
    String authored = outline.replace(ExpressionSummary.PLACEHOLDER, " ");
    return new VariableQuery(
        text, null, summary, new FactAccess(authored, summary.reads().roles()));
  }

  public Value evaluate(RuleVariables variables) {
    return evaluate(expression(variables), variables);
  }

  /** Evaluates it against other data than the scope. */
  public Value applyTo(Value data, RuleVariables variables) {
    return expression(variables).search(data, variables.context());
  }

  /**
   * Substitutes its variables now, so that a caller can tell a failure of that from one of the
   * search, which a {@code default} may cover.
   */
  public UnaryOperator<Value> prepare(RuleVariables variables) {
    VariableExpression expression = expression(variables);
    return data -> expression.search(data, variables.context());
  }

  Value evaluate(VariableExpression expression, RuleVariables variables) {
    return variables.query(expression, access);
  }

  VariableExpression expression(RuleVariables variables) {
    if (fixed != null) {
      return fixed;
    }
    if (!(text.substitute(variables) instanceof StringValue source)) {
      throw new VariableException("jmespath value must be a string");
    }
    try {
      return VariableExpression.cached(source.value(), variables.context());
    } catch (JmesPathException limit) {
      throw VariableException.of("failed to compile JMESPath: ", limit);
    }
  }

  /** What {@link #evaluate} can read. */
  public VariableReads reads() {
    return text.reads().plus(summary.reads());
  }

  /** What {@link #applyTo} can read of the scope. */
  public VariableReads templateReads() {
    return text.reads();
  }

  public List<String> refusals() {
    return summary().refusals();
  }

  public List<String> syntaxErrors() {
    return summary().syntaxErrors();
  }

  ExpressionSummary summary() {
    return text.summary().plus(summary);
  }
}
