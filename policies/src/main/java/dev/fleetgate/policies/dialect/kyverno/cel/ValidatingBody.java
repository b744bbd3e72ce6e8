package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.shared.AdmissionEnvironment;
import dev.fleetgate.policies.dialect.shared.AuditExpression;
import dev.fleetgate.policies.dialect.shared.CelChecks;
import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.dialect.shared.MatchConditions;
import dev.fleetgate.policies.dialect.shared.ValidationCheck;
import dev.fleetgate.policies.language.cel.Activation;
import dev.fleetgate.policies.language.cel.CelResult;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.language.cel.ExpressionKind;
import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.spi.export.NamedExpression;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.RuleOutcome;
import dev.fleetgate.policies.spi.policy.Tracer;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Violation;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The expressions of a ValidatingPolicy, run as Kyverno runs them: up to the first that fails.
 *
 * @param ownFunction one that it calls and that the API server lacks; empty if there is none
 */
record ValidatingBody(
    CelChecks checks, List<NamedExpression> variables, ClusterCalls calls, String ownFunction) {
  /** The first validation that did not pass, with the annotations that it publishes. */
  record Failure(Violation violation, Location location, List<Validation.Annotation> annotations) {
    static Failure error(String cause, Location location) {
      return new Failure(new Violation(cause, true), location, List.of());
    }

    Validation asValidation(CelPolicyHead policy, List<Finding.Action> actions, Tracer tracer) {
      tracer.rule("", violation.error() ? RuleOutcome.ERROR : RuleOutcome.FAIL);
      return new Validation(
          actions.stream()
              .map(action -> CelWording.finding(policy, action, violation, location))
              .toList(),
          annotations);
    }
  }

  static ValidatingBody read(Manifest manifest, CelPolicyHead head, Field spec) {
    Expressions expressions = KyvernoEnvironment.validating(head.identity().namespaced());
    return of(readChecks(head, spec, expressions), manifest, head, spec, expressions);
  }

  /** Call it once {@code expressions} has compiled all that the policy has. */
  static ValidatingBody of(
      CelChecks checks,
      Manifest manifest,
      CelPolicyHead head,
      Field spec,
      Expressions expressions) {
    return new ValidatingBody(
        checks,
        NamedExpression.listOf(spec.get("variables")),
        CelRefusals.clusterCalls(manifest, spec, expressions, head.identity().namespace()),
        KyvernoEnvironment.ownFunctionIn(expressions));
  }

  static CelChecks readChecks(CelPolicyHead head, Field spec, Expressions expressions) {
    // They come first, because Kyverno gives them no variables.
    MatchConditions conditions = MatchConditions.read(spec.get("matchConditions"), expressions);
    spec.get("variables").list().forEach(expressions::declare);
    List<ValidationCheck> checks = new ArrayList<>();
    for (Field validation : spec.get("validations").list()) {
      readCheck(validation, checks.size(), expressions).ifPresent(checks::add);
    }
    List<AuditExpression> annotations =
        AuditExpression.readAll(head.identity().name(), spec.get("auditAnnotations"), expressions);
    return new CelChecks(
        conditions,
        List.copyOf(checks),
        annotations,
        head.ignoreErrors(),
        spec.location(),
        Activation.POLICY_BUDGET);
  }

  private static Optional<ValidationCheck> readCheck(
      Field field, int index, Expressions expressions) {
    field.keys("expression", "message", "messageExpression", "reason").get("reason").string();
    String written = field.get("message").string();
    String message = written.isEmpty() ? defaultMessage(index) : written;
    Field source = field.get("messageExpression");
    Expression computed =
        source.string().isEmpty()
            ? null
            : expressions.compile(source, AdmissionEnvironment.MESSAGE).orElse(null);
    return expressions
        .compile(field.get("expression"), ExpressionKind.BOOL)
        .map(
            check ->
                new ValidationCheck(check, computed, message, Status.FORBIDDEN, field.location()));
  }

  ValidatingBody forStoredObjects() {
    return new ValidatingBody(checks.forStoredObjects(), variables, calls, ownFunction);
  }

  /** Null if the request passes, or if the match conditions leave it out. */
  @Nullable Failure run(KyvernoInputs inputs) {
    Tracer tracer = inputs.evaluation().tracer();
    MatchConditions.Answer answer = conditions(inputs);
    if (!answer.hold()) {
      return unmatched(answer, tracer);
    }
    Failure failure = check(inputs);
    if (failure == null) {
      tracer.rule("", RuleOutcome.PASS);
    }
    return failure;
  }

  MatchConditions.Answer conditions(KyvernoInputs inputs) {
    return checks.conditions().evaluate(inputs.evaluation(), inputs);
  }

  /** For conditions that do not hold. Null if they leave the request out. */
  @Nullable Failure unmatched(MatchConditions.Answer answer, Tracer tracer) {
    if (answer.error() != null && !checks.ignoreErrors()) {
      return Failure.error(answer.error(), checks.location());
    } else if (answer.error() != null) {
      tracer.ignored(checks.location());
    }
    tracer.rule("", RuleOutcome.SKIP);
    return null;
  }

  /** Runs the validations alone. Null if all pass. */
  @Nullable Failure check(KyvernoInputs inputs) {
    Evaluation evaluation = inputs.evaluation();
    Tracer tracer = evaluation.tracer();
    tracer.matched();
    Activation activation = new Activation(inputs, checks.costBudget(), evaluation.steps());
    for (ValidationCheck check : checks.checks()) {
      CelResult result = activation.evaluate(check.expression());
      if (isTrue(result)) {
        continue;
      }
      if (tracer.wanted()) {
        checks.trace(check, inputs, NullValue.NULL, evaluation);
      }
      return result instanceof CelResult.Ok
          ? failure(check, activation, evaluation.steps())
          : Failure.error(result.message(), check.location());
    }
    return null;
  }

  /** Whether some validation passes with the first inputs, and not with the second. */
  boolean passesOnly(KyvernoInputs first, KyvernoInputs second) {
    Steps steps = first.evaluation().steps();
    Activation one = new Activation(first, checks.costBudget(), steps);
    Activation other = new Activation(second, checks.costBudget(), steps);
    return checks.checks().stream()
        .anyMatch(
            check ->
                isTrue(one.evaluate(check.expression()))
                    && !isTrue(other.evaluate(check.expression())));
  }

  private static boolean isTrue(CelResult result) {
    return result instanceof CelResult.Ok ok && ok.value() == BoolValue.TRUE;
  }

  private Failure failure(ValidationCheck check, Activation activation, Steps steps) {
    String message = message(check, activation);
    steps.take(message.length() / 10);
    List<Validation.Annotation> published = new ArrayList<>();
    for (AuditExpression annotation : checks.annotations()) {
      CelResult result = activation.evaluate(annotation.value());
      if (!(result instanceof CelResult.Ok ok)) {
        return Failure.error(result.message(), annotation.location());
      } else if (!ok.value().text().isEmpty()) {
        steps.take(ok.value().text().length() / 10);
        published.add(new Validation.Annotation(annotation.key(), ok.value()));
      }
    }
    return new Failure(
        new Violation(message, false, check.messageExpression() == null),
        check.location(),
        published);
  }

  private static String defaultMessage(int index) {
    return "CEL expression validation failed at index " + index;
  }

  /** Once there is a message expression, Kyverno never falls back on the check's message. */
  private String message(ValidationCheck check, Activation activation) {
    if (check.messageExpression() == null) {
      return check.message();
    }
    CelResult result = activation.evaluate(check.messageExpression());
    if (!(result instanceof CelResult.Ok ok)) {
      return "failed to evaluate message expression: " + result.causeIn(check.messageExpression());
    }
    return ok.value().text().isEmpty()
        ? defaultMessage(checks.checks().indexOf(check))
        : ok.value().text();
  }
}
