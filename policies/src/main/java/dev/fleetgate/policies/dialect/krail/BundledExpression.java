package dev.fleetgate.policies.dialect.krail;

import dev.cel.common.types.SimpleType;
import dev.fleetgate.policies.language.cel.Activation;
import dev.fleetgate.policies.language.cel.CelCompilation;
import dev.fleetgate.policies.language.cel.CelEnvironment;
import dev.fleetgate.policies.language.cel.CelResult;
import dev.fleetgate.policies.language.cel.CelVariable;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.language.cel.ExpressionCompiler;
import dev.fleetgate.policies.language.cel.ExpressionKind;
import dev.fleetgate.policies.language.cel.runtime.Inputs;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;

/** One of Fleetgate's own CEL expressions, which gives a list. Safe on any thread. */
record BundledExpression(Expression expression) {
  /** One message for each violation. */
  static final ExpressionKind MESSAGES = ExpressionKind.returning("list(string)");

  private static final CelEnvironment ENVIRONMENT =
      CelEnvironment.BASE.with(
          new CelVariable("object", SimpleType.DYN), new CelVariable("params", SimpleType.DYN));

  /** The object has a field of the wrong type, or passes a limit of CEL's. */
  static final class Failure extends Exception {
    Failure(String cause) {
      super(cause, null, false, false);
    }
  }

  static BundledExpression compile(String source, ExpressionKind kind) {
    CelCompilation compilation = new ExpressionCompiler(ENVIRONMENT).compile(source, kind);
    if (compilation instanceof CelCompilation.Compiled compiled) {
      return new BundledExpression(compiled.expression());
    }
    throw new IllegalStateException(source + " does not compile: " + compilation);
  }

  List<Value> evaluate(Value object, Value params, Steps steps) throws Failure {
    return evaluate(inputs(object, params), steps);
  }

  static Inputs inputs(Value object, Value params) {
    return name -> name.equals("object") ? object : params;
  }

  List<Value> evaluate(Inputs inputs, Steps steps) throws Failure {
    CelResult result = new Activation(inputs, Activation.POLICY_BUDGET, steps).evaluate(expression);
    if (result instanceof CelResult.Ok ok) {
      return ok.value().items();
    }

    // The user did not write the expression, so quoting it would not help.
    throw new Failure(result.causeIn(expression));
  }
}
