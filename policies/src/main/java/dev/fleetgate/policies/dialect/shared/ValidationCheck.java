package dev.fleetgate.policies.dialect.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import dev.fleetgate.policies.language.cel.CelResult;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.language.cel.ExpressionKind;
import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.spi.export.NativeForm;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One of a policy's {@code validations}.
 *
 * @param message the text for when there is no usable {@code messageExpression}
 */
public record ValidationCheck(
    Expression expression,
    @Nullable Expression messageExpression,
    String message,
    Status status,
    Location location) {
  private static final int MAX_MESSAGE_BYTES = 5 * 1024;
  private static final Map<String, Status> REASONS =
      Maps.uniqueIndex(List.of(Status.FORBIDDEN, Status.INVALID, Status.TOO_LARGE), Status::reason);

  /** {@code otherwise} is the message of a check that has none; it may be empty. */
  public static Optional<ValidationCheck> read(
      Field field, String otherwise, Expressions expressions) {
    field.keys("expression", "message", "messageExpression", "reason");
    String written = field.get("message").string();
    String message = trim(written.isEmpty() ? otherwise : written);
    if (message.isEmpty() && !written.isEmpty()) {
      field.get("message").error("must not be blank");
    } else if (!expressions.embedded() && (message.contains("\n") || message.contains("\r"))) {
      field.get("message").error("must not contain line breaks");
    }
    Field computed = field.get("messageExpression");
    Expression messageExpression =
        computed.string().isEmpty()
            ? null
            : expressions.compile(computed, AdmissionEnvironment.MESSAGE).orElse(null);
    Status status =
        REASONS.getOrDefault(field.get("reason").oneOf(REASONS.keySet()), Status.INVALID);
    return expressions
        .compile(field.get("expression"), ExpressionKind.BOOL)
        .map(
            expression ->
                new ValidationCheck(
                    expression,
                    messageExpression,
                    message.isEmpty() ? "failed expression: " + trim(expression.source()) : message,
                    status,
                    field.location()));
  }

  /** The text of a failure, given the result of the message expression. */
  String failureMessage(@Nullable CelResult computed) {
    String text = computed instanceof CelResult.Ok ok ? trim(ok.value().text()) : "";
    boolean usable =
        !text.isEmpty()
            && text.length() <= MAX_MESSAGE_BYTES
            && text.getBytes(UTF_8).length <= MAX_MESSAGE_BYTES
            && !text.contains("\n");
    return usable ? text : message;
  }

  /** Unicode's white space, as Go trims it. */
  static String trim(String text) {
    return CharMatcher.whitespace().trimFrom(text);
  }

  public NativeForm.Check nativeForm(Status denial) {
    return new NativeForm.Check(
        expression.source(),
        message,
        messageExpression == null ? "" : messageExpression.source(),
        denial.reason());
  }
}
