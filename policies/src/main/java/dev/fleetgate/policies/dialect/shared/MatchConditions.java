package dev.fleetgate.policies.dialect.shared;

import com.google.common.collect.Streams;
import dev.fleetgate.policies.language.cel.Activation;
import dev.fleetgate.policies.language.cel.CelResult;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.language.cel.ExpressionKind;
import dev.fleetgate.policies.language.cel.runtime.Inputs;
import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.export.NamedExpression;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A policy's {@code matchConditions}. */
public record MatchConditions(List<Expression> expressions, List<String> names) {
  private static final int MAX_CONDITIONS = 64;

  /** {@code error} is null unless the conditions could not be evaluated. */
  public record Answer(boolean hold, @Nullable String error) {
    static final Answer HOLD = new Answer(true, null);
    static final Answer DO_NOT_HOLD = new Answer(false, null);
  }

  public static MatchConditions read(Field field, Expressions expressions) {
    if (field.list().size() > MAX_CONDITIONS) {
      field.error("may have at most " + MAX_CONDITIONS + " items");
    }
    Set<String> names = new LinkedHashSet<>();
    List<Expression> compiled = new ArrayList<>();
    for (Field condition : field.list()) {
      Field name = condition.keys("name", "expression").get("name");
      if (!expressions.embedded() && !KubernetesNames.isQualifiedName(name.string())) {
        name.error("must be a name such as \"not-a-lease\" or \"example.com/not-a-lease\"");
      } else if (!names.add(name.string())) {
        name.error("\"" + name.string() + "\" is used twice");
      }
      expressions
          .compile(
              condition.get("expression"),
              expressions.embedded() ? ExpressionKind.BOOL : AdmissionEnvironment.MATCH_CONDITION)
          .ifPresent(compiled::add);
    }
    return new MatchConditions(List.copyOf(compiled), List.copyOf(names));
  }

  /** A false condition takes precedence over an error, whichever comes first. */
  public Answer evaluate(Evaluation evaluation, Value object, Value params) {
    return expressions.isEmpty()
        ? Answer.HOLD
        : evaluate(evaluation, PolicyInputs.withoutNamespace(evaluation, object, params));
  }

  /** The same, for a dialect that has its own variables. */
  public Answer evaluate(Evaluation evaluation, Inputs inputs) {
    if (expressions.isEmpty()) {
      return Answer.HOLD;
    }
    Activation activation =
        new Activation(inputs, Activation.MATCH_CONDITIONS_BUDGET, evaluation.steps());
    Set<String> errors = new LinkedHashSet<>();
    for (int i = 0; i < expressions.size(); i++) {
      CelResult result = activation.evaluate(expressions.get(i));
      if (result instanceof CelResult.OutOfBudget) {
        return new Answer(false, CelResult.OutOfBudget.MESSAGE);
      } else if (result instanceof CelResult.Failed failed) {
        errors.add(failed.message());
      } else if (result instanceof CelResult.Ok ok && ok.value() == BoolValue.FALSE) {
        if (evaluation.tracer().wanted()) {
          evaluation.tracer().excluded("matchCondition " + names.get(i) + " is false");
        }
        return Answer.DO_NOT_HOLD;
      }
    }
    if (errors.isEmpty()) {
      return Answer.HOLD;
    }
    String joined = String.join(", ", errors);
    return new Answer(false, errors.size() == 1 ? joined : "[" + joined + "]");
  }

  public List<NamedExpression> nativeForm() {
    return Streams.zip(
            names.stream(), expressions.stream().map(Expression::source), NamedExpression::new)
        .toList();
  }
}
