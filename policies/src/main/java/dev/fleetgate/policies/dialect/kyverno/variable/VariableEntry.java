package dev.fleetgate.policies.dialect.kyverno.variable;

import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A context entry of the kind {@code variable}. */
public final class VariableEntry implements ContextEntry {
  private final String name;
  private final VariableTemplate value;
  private final @Nullable VariableQuery query;
  private final VariableTemplate fallback;
  private final ExpressionSummary summary;
  private final VariableReads reads;

  private VariableEntry(
      String name,
      VariableTemplate value,
      @Nullable VariableQuery query,
      VariableTemplate fallback) {
    this.name = name;
    this.value = value;
    this.query = query;
    this.fallback = fallback;
    ExpressionSummary templates = value.summary().plus(fallback.summary());
    this.summary = query == null ? templates : templates.plus(query.summary());
    this.reads =
        query == null || value.document().isNull()
            ? summary.reads()
            : templates.reads().plus(query.templateReads());
  }

  /**
   * Never throws.
   *
   * @param jmesPath empty for none; it is applied to the value, or to the scope if there is none
   * @param fallback the entry's {@code default}
   */
  public static VariableEntry compile(
      String name, @Nullable Value value, String jmesPath, @Nullable Value fallback) {
    return new VariableEntry(
        name,
        VariableTemplate.compile(value == null ? NullValue.NULL : value),
        jmesPath.isEmpty() ? null : VariableQuery.compileTemplate(jmesPath),
        VariableTemplate.compile(fallback == null ? NullValue.NULL : fallback));
  }

  @Override
  public Value load(RuleVariables variables) {
    VariableExpression expression;
    Value otherwise;
    Value data;
    try {
      expression = query == null ? null : query.expression(variables);
      otherwise = fallback.substitute(variables);
      data = value.substitute(variables);
    } catch (VariableException failure) {
      throw failure.after("failed to substitute variables in context entry " + name + ": ");
    }
    boolean hasValue = !value.document().isNull();
    Value result = hasValue ? data : otherwise;
    if (query != null && expression != null && !expression.source().isEmpty()) {
      try {
        result =
            hasValue
                ? expression.search(data, variables.context())
                : query.evaluate(expression, variables);
        // Kyverno's default replaces null only when the expression reads the scope.
        result = result.isNull() && !hasValue ? otherwise : result;
      } catch (VariableException failure) {
        if (otherwise.isNull() || failure.isLimit()) {
          throw failure.after("failed to apply the jmesPath of variable " + name + ": ");
        }
        result = otherwise;
      }
    }
    return checked(result);
  }

  private Value checked(Value result) {
    String failed = "failed to add context entry for variable ";
    if (result.isNull()) {
      throw new VariableException(failed + name + " since it evaluated to nil");
    } else if (result instanceof DoubleValue number && !Double.isFinite(number.value())) {
      throw new VariableException(failed + name + " since it is not a finite number");
    }
    return result;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public VariableReads reads() {
    return reads;
  }

  @Override
  public boolean readsCluster() {
    return false;
  }

  public List<String> refusals() {
    return summary.refusals();
  }

  public List<String> syntaxErrors() {
    return summary.syntaxErrors();
  }
}
