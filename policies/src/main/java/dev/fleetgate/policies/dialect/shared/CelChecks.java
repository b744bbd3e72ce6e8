package dev.fleetgate.policies.dialect.shared;

import dev.fleetgate.policies.language.cel.Activation;
import dev.fleetgate.policies.language.cel.CelResult;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.language.cel.runtime.Inputs;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.ReadLog;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Evidence;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.PolicyAnalysis;
import dev.fleetgate.policies.spi.policy.RequiredAccess;
import dev.fleetgate.policies.spi.policy.Tracer;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Match conditions, validations and audit annotations, run as the API server runs them. They report
 * what failed, and the dialect decides the action.
 *
 * @param ignoreErrors the {@code failurePolicy} is Ignore
 */
public record CelChecks(
    MatchConditions conditions,
    List<ValidationCheck> checks,
    List<AuditExpression> annotations,
    boolean ignoreErrors,
    Location location,
    long costBudget) {
  private static final Pattern AUTHORIZER = Pattern.compile("(?<!\\w\\.)\\bauthorizer\\b");

  /**
   * The API server computes the messages of passing checks too, which shows only if they use up the
   * budget. They are left out while less than this much of it is spent.
   */
  private static final long LOW_COST = Activation.POLICY_BUDGET / 100;

  /** Reads {@code validations} and {@code failurePolicy} of {@code spec}. */
  public static CelChecks read(
      Field spec,
      MatchConditions conditions,
      List<AuditExpression> annotations,
      Expressions expressions) {
    List<ValidationCheck> checks =
        spec.get("validations").list().stream()
            .flatMap(field -> ValidationCheck.read(field, "", expressions).stream())
            .toList();
    return new CelChecks(
        conditions,
        checks,
        annotations,
        ignoresErrors(spec),
        spec.location(),
        Activation.POLICY_BUDGET);
  }

  /** Searches the expressions' text, so "authorizer" in a string or a comment counts too. */
  public static Set<RequiredAccess> requiredAccess(Field spec) {
    return namesAuthorizer(spec.value()) ? Set.of(RequiredAccess.AUTHORIZATION) : Set.of();
  }

  private static boolean namesAuthorizer(Value value) {
    return value instanceof MapValue map
        ? AUTHORIZER.matcher(map.at("expression").text()).find()
            || map.keys().stream().map(map::at).anyMatch(CelChecks::namesAuthorizer)
        : value.items().stream().anyMatch(CelChecks::namesAuthorizer);
  }

  public static boolean ignoresErrors(Field spec) {
    return spec.get("failurePolicy").oneOf(List.of("Fail", "Ignore")).equals("Ignore");
  }

  CelChecks withBudget(long budget) {
    return new CelChecks(conditions, checks, annotations, ignoreErrors, location, budget);
  }

  /** For a dialect that evaluates the conditions itself. */
  public CelChecks withoutConditions() {
    MatchConditions none = new MatchConditions(List.of(), List.of());
    return new CelChecks(none, checks, annotations, ignoreErrors, location, costBudget);
  }

  public PolicyAnalysis analysis() {
    return new PolicyAnalysis(
        conditions.expressions().stream().map(Expression::onCreate).toList(),
        checks.stream()
            .map(
                check ->
                    new PolicyAnalysis.Check(
                        check.location(), check.expression().onCreate().negated()))
            .toList());
  }

  /** Drops the checks that need a live request, as they could give false violations or errors. */
  public CelChecks forStoredObjects() {
    if (analysis().notAuditable().filter(NotAuditable::wholly).isPresent()) {
      MatchConditions none = new MatchConditions(List.of(), List.of());
      return new CelChecks(none, List.of(), List.of(), ignoreErrors, location, costBudget);
    }
    return new CelChecks(
        conditions,
        checks.stream()
            .filter(check -> check.expression().onCreate().answerableWhenStored())
            .toList(),
        annotations.stream()
            .filter(annotation -> annotation.value().onCreate().answerableWhenStored())
            .toList(),
        ignoreErrors,
        location,
        costBudget);
  }

  /** False for an error that the failure policy waives. */
  public boolean counts(ValidationFailure failure, Tracer tracer) {
    boolean counts = failure.cause() == ValidationFailure.Cause.VIOLATION || !ignoreErrors;
    if (!counts) {
      tracer.ignored(failure.location());
    }
    return counts;
  }

  /** One run, with one param. Adds the annotations' values to {@code published}. */
  public List<ValidationFailure> run(
      Evaluation evaluation, Value params, List<Validation.Annotation> published) {
    Value object = evaluation.request().object();
    MatchConditions.Answer answer = conditions.evaluate(evaluation, object, params);
    if (!answer.hold()) {
      return answer.error() == null
          ? List.of()
          : List.of(ValidationFailure.error(0, answer.error(), location));
    }
    evaluation.tracer().matched();
    PolicyInputs inputs = new PolicyInputs(evaluation, object, params);
    Activation activation = new Activation(inputs, costBudget, evaluation.steps());
    CelResult[] results = new CelResult[checks.size()];
    boolean allPassed = true;
    for (int i = 0; i < results.length; i++) {
      results[i] = activation.evaluate(checks.get(i).expression());
      if (results[i] instanceof CelResult.OutOfBudget) {
        return outOfBudget();
      }
      allPassed &= passed(results[i]);
    }
    if (!allPassed && evaluation.tracer().wanted()) {
      traceFailed(results, inputs, params, evaluation);
    }
    inputs.withdrawAuthorizer();
    boolean cheap = costBudget - activation.remainingBudget() < LOW_COST;
    List<ValidationFailure> failures =
        allPassed && cheap
            ? List.of()
            : toFailures(
                results,
                new Activation(inputs, activation.remainingBudget(), evaluation.steps()),
                cheap);
    return annotations.isEmpty()
        ? failures
        : annotate(failures, inputs, evaluation.steps(), published);
  }

  /** Runs each failed check alone, so that its own variables are computed from watched values. */
  private void traceFailed(
      CelResult[] results, PolicyInputs inputs, Value params, Evaluation evaluation) {
    Evidence evidence = evaluation.tracer().evidence();
    for (int i = 0; i < results.length && evidence.wantsChecks(); i++) {
      if (!passed(results[i]) && !(ignoreErrors && results[i] instanceof CelResult.Failed)) {
        trace(checks.get(i), inputs, params, evaluation);
      }
    }
  }

  /** Notes a failed check as evidence, with the values that it reads. */
  public void trace(ValidationCheck check, Inputs inputs, Value params, Evaluation evaluation) {
    ReadLog log = new ReadLog();
    new Activation(inputs.watchedBy(log), costBudget, evaluation.steps())
        .evaluate(check.expression());
    evaluation
        .tracer()
        .evidence()
        .failed(check.location(), check.expression().source(), params, log);
  }

  private List<ValidationFailure> toFailures(
      CelResult[] results, Activation activation, boolean onlyFailed) {
    CelResult[] messages = new CelResult[results.length];
    boolean outOfBudget = false;
    for (int i = 0; i < results.length && !outOfBudget; i++) {
      Expression message = checks.get(i).messageExpression();
      if (message != null && !(onlyFailed && passed(results[i]))) {
        messages[i] = activation.evaluate(message);
        outOfBudget = messages[i] instanceof CelResult.OutOfBudget;
      }
    }
    List<ValidationFailure> failures = new ArrayList<>();
    for (int i = 0; i < results.length; i++) {
      ValidationCheck check = checks.get(i);
      if (results[i] instanceof CelResult.Failed failed) {
        failures.add(ValidationFailure.error(i, failed.message(), check.location()));
      } else if (outOfBudget) {
        failures.add(
            ValidationFailure.error(
                i, "failed messageExpression: " + CelResult.OutOfBudget.MESSAGE, check.location()));
      } else if (!passed(results[i])) {
        failures.add(
            new ValidationFailure(
                ValidationFailure.Cause.VIOLATION,
                i,
                check.failureMessage(messages[i]),
                check.status(),
                check.location(),
                check.messageExpression() == null));
      }
    }
    return failures;
  }

  private List<ValidationFailure> annotate(
      List<ValidationFailure> ofChecks,
      PolicyInputs inputs,
      Steps steps,
      List<Validation.Annotation> published) {
    Activation activation = new Activation(inputs, Activation.POLICY_BUDGET, steps);
    List<ValidationFailure> failures = new ArrayList<>(ofChecks);
    List<Validation.Annotation> values = new ArrayList<>();
    for (AuditExpression annotation : annotations) {
      CelResult result = activation.evaluate(annotation.value());
      if (result instanceof CelResult.OutOfBudget) {
        return outOfBudget();
      }
      String text =
          result instanceof CelResult.Ok ok ? ValidationCheck.trim(ok.value().text()) : "";
      if (result instanceof CelResult.Failed failed) {
        failures.add(ValidationFailure.misconfiguration(failed.message(), annotation.location()));
      } else if (!text.isEmpty()) {
        steps.take(text.length() / 10);
        values.add(new Validation.Annotation(annotation.key(), new StringValue(text)));
      }
    }
    published.addAll(values);
    return failures;
  }

  private List<ValidationFailure> outOfBudget() {
    return List.of(ValidationFailure.error(0, CelResult.OutOfBudget.MESSAGE, location));
  }

  private static boolean passed(CelResult result) {
    return result instanceof CelResult.Ok ok && ok.value() == BoolValue.TRUE;
  }

  public NativeForm.Checks nativeForm(boolean audited) {
    return new NativeForm.Checks(
        checks.stream().map(check -> check.nativeForm(check.status())).toList(),
        annotations.stream().map(AuditExpression::nativeForm).toList(),
        audited);
  }
}
