package dev.fleetgate.policies.dialect.krail;

import dev.fleetgate.policies.language.cel.runtime.Inputs;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.ReadLog;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;

/** A check that is written in CEL. */
record ExpressionCheck(BundledExpression expression) implements KrailCheck {
  @Override
  public List<String> violations(Evaluation evaluation, KrailPolicyOptions options) {
    Steps steps = evaluation.steps();
    // No object changes while it is validated, so all the checks share one view of it.
    NormalizedObject subject =
        evaluation.shared(
            NormalizedObject.class,
            request -> NormalizedObject.of(request, request.object(), steps));
    try {
      List<Value> messages = expression.evaluate(subject.view(), options.settings(), steps);
      if (!messages.isEmpty() && evaluation.tracer().wanted()) {
        trace(subject.view(), options, evaluation);
      }
      return messages.stream().map(Value::text).toList();
    } catch (BundledExpression.Failure failure) {
      return List.of(options.unreadable(failure));
    }
  }

  private void trace(Value object, KrailPolicyOptions options, Evaluation evaluation)
      throws BundledExpression.Failure {
    // The settings are those of all policies, so only the values that this one read are shown.
    ReadLog log = new ReadLog();
    Inputs inputs = BundledExpression.inputs(object, options.settings());
    expression.evaluate(inputs.watchedBy(log), evaluation.steps());
    evaluation
        .tracer()
        .evidence()
        .failed(options.location(), expression.expression().source(), NullValue.NULL, log);
  }
}
