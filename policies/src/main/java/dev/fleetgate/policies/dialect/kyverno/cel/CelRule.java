package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.shared.AdmissionEnvironment;
import dev.fleetgate.policies.dialect.shared.AuditExpression;
import dev.fleetgate.policies.dialect.shared.CelChecks;
import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.dialect.shared.MatchConditions;
import dev.fleetgate.policies.dialect.shared.Misconfiguration;
import dev.fleetgate.policies.dialect.shared.ParamRef;
import dev.fleetgate.policies.dialect.shared.Params;
import dev.fleetgate.policies.dialect.shared.ValidationCheck;
import dev.fleetgate.policies.dialect.shared.ValidationFailure;
import dev.fleetgate.policies.language.cel.Activation;
import dev.fleetgate.policies.language.cel.CelCompilation;
import dev.fleetgate.policies.language.cel.CelEnvironment;
import dev.fleetgate.policies.language.cel.ExpressionCompiler;
import dev.fleetgate.policies.language.cel.ExpressionKind;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.export.NamedExpression;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.export.NativeMatch;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.RequiredAccess;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Violation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The body of a classic rule that has {@code validate.cel}, with its {@code celPreconditions}. It
 * runs in the environment of Kubernetes' admission policies.
 */
public final class CelRule {
  /** How a rule ends for one request. */
  public enum Outcome {
    PASS,
    FAIL,
    SKIP,
    ERROR
  }

  /** The violation's text is Kyverno's, without the names of the policy and the rule. */
  public record Result(
      Outcome outcome,
      Violation violation,
      Location location,
      List<Validation.Annotation> annotations) {}

  private final CelChecks written;
  private final CelChecks running;
  private final CelChecks withoutConditions;
  private final List<NamedExpression> variables;
  private final @Nullable Params params;
  private final Set<RequiredAccess> access;

  private CelRule(
      CelChecks written,
      CelChecks running,
      List<NamedExpression> variables,
      @Nullable Params params,
      Set<RequiredAccess> access) {
    this.written = written;
    this.running = running;
    this.withoutConditions = running.withoutConditions();
    this.variables = variables;
    this.params = params;
    this.access = access;
  }

  /** {@code rule} is the whole rule, as autogen left it. */
  public static CelRule read(String policy, Field rule) {
    Field cel = rule.get("validate").get("cel");
    cel.keys("expressions", "variables", "auditAnnotations", "paramKind", "paramRef", "generate");
    Params params = readParams(cel);
    CelEnvironment environment =
        cel.get("paramKind").present()
            ? AdmissionEnvironment.WITH_PARAMS
            : AdmissionEnvironment.WITHOUT_PARAMS;
    Expressions expressions = new Expressions(new ExpressionCompiler(environment), true);
    cel.get("variables").list().forEach(expressions::declare);
    String message = rule.get("validate").get("message").string();
    CelChecks checks =
        new CelChecks(
            MatchConditions.read(rule.get("celPreconditions"), expressions),
            cel.get("expressions").list().stream()
                .map(field -> withUsableMessage(field, expressions))
                .flatMap(field -> ValidationCheck.read(field, message, expressions).stream())
                .toList(),
            AuditExpression.readAll(
                policy, usableAnnotations(cel.get("auditAnnotations"), expressions), expressions),
            false,
            cel.location(),
            Activation.POLICY_BUDGET);
    return new CelRule(
        checks,
        checks,
        NamedExpression.listOf(cel.get("variables")),
        params,
        CelChecks.requiredAccess(rule));
  }

  private static Field withUsableMessage(Field check, Expressions expressions) {
    String key = "messageExpression";
    return isUnusable(check.get(key), AdmissionEnvironment.MESSAGE, expressions)
        ? check.with(key, NullValue.NULL)
        : check;
  }

  private static Field usableAnnotations(Field annotations, Expressions expressions) {
    ExpressionKind kind = AdmissionEnvironment.AUDIT_ANNOTATION;
    return annotations.withItems(
        annotations.list().stream()
            .filter(each -> !isUnusable(each.get("valueExpression"), kind, expressions))
            .toList());
  }

  /** Warns of an expression that does not compile, where Kyverno runs the rule without it. */
  private static boolean isUnusable(Field source, ExpressionKind kind, Expressions expressions) {
    String text = source.value().text();
    if (!text.isBlank()
        && expressions.compiler().compile(text, kind) instanceof CelCompilation.Rejected rejected) {
      source.warn("is ignored, since it does not compile: " + rejected.issues().get(0).message());
      return true;
    }
    return false;
  }

  private static @Nullable Params readParams(Field cel) {
    if (!cel.get("paramKind").present() && !cel.get("paramRef").present()) {
      return null;
    }
    ObjectType type = Params.readType(cel.get("paramKind").required());
    ParamRef written = ParamRef.read(cel.get("paramRef").required());
    if (type == null || written == null) {
      return null;
    }
    // Kyverno heeds parameterNotFoundAction only for a selector.
    boolean required = written.required() || written.selector() == null;
    return Params.of(
        type,
        new ParamRef(written.name(), written.selector(), written.namespace(), required),
        List.of());
  }

  /** With the set's params. For an audit, it lacks the checks that need a live request. */
  public CelRule link(LinkContext context) {
    return new CelRule(
        written,
        context.purpose() == LinkContext.Purpose.AUDIT ? written.forStoredObjects() : written,
        variables,
        params == null ? null : Params.of(params.type(), params.reference(), context.objects()),
        access);
  }

  /** As in Kyverno, an expression that cannot be evaluated fails the rule and is no rule error. */
  public Result validate(Evaluation evaluation) {
    List<Validation.Annotation> annotations = new ArrayList<>();
    List<Value> runs;
    try {
      runs = params == null ? List.of(NullValue.NULL) : params.find(evaluation);
    } catch (Misconfiguration error) {
      String message =
          "error in parameterized resource: "
              + error.reason().replace(Params.NOT_FOUND, "no params found");
      return new Result(
          Outcome.ERROR, new Violation(message, true), written.location(), annotations);
    }
    for (Value param : runs) {
      evaluation.steps().take(1);
      Result result = run(evaluation, param, annotations);
      if (result != null) {
        return result;
      }
    }
    return new Result(Outcome.PASS, new Violation("", false), written.location(), annotations);
  }

  /** Null if the rule passes with this param. */
  private @Nullable Result run(
      Evaluation evaluation, Value param, List<Validation.Annotation> annotations) {
    MatchConditions.Answer answer =
        running.conditions().evaluate(evaluation, evaluation.request().object(), param);
    if (answer.error() != null) {
      return new Result(
          Outcome.FAIL, new Violation(answer.error(), true), written.location(), annotations);
    } else if (!answer.hold()) {
      Violation why = new Violation("cel preconditions not met", false);
      return new Result(Outcome.SKIP, why, written.location(), annotations);
    }
    for (ValidationFailure failure : withoutConditions.run(evaluation, param, annotations)) {
      // Kyverno disregards an audit annotation that fails.
      if (failure.cause() != ValidationFailure.Cause.CONFIGURATION_ERROR) {
        return new Result(Outcome.FAIL, failure.violation(), failure.location(), annotations);
      }
    }
    return null;
  }

  public Requirements requirements() {
    Requirements asked = new Requirements(Set.of(), access);
    return params == null ? asked : asked.and(params.requirements());
  }

  public Optional<NotAuditable> notAuditable() {
    return written.analysis().notAuditable();
  }

  /** The type of the set's plain objects that it may take as params. */
  public Optional<ObjectType> paramType() {
    return Optional.ofNullable(params).map(Params::type);
  }

  /**
   * Audit annotations are left out, since the API server would deny a request for which one fails.
   *
   * @param filters what the rule asks of a request beyond {@code match}
   */
  public NativeForm nativeForm(NativeMatch match, List<NamedExpression> filters)
      throws NotExportableException {
    return new NativeForm(
        new NativeForm.Resources(match, NativeMatch.EVERYTHING),
        filters,
        params == null ? NativeForm.FixedParams.NONE : params.nativeForm(),
        written.conditions().nativeForm(),
        variables,
        new NativeForm.Checks(
            written.checks().stream().map(check -> check.nativeForm(Status.FORBIDDEN)).toList(),
            List.of(),
            false),
        false);
  }
}
