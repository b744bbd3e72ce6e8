package dev.fleetgate.policies.export;

import com.google.common.base.Utf8;
import dev.fleetgate.policies.spi.export.CelSource;
import dev.fleetgate.policies.spi.export.NativeForm;
import java.util.List;

/** Ends the messages of a native policy with its set's owner and help URL. */
final class ContactMessages {
  /** The API server drops a computed message that is longer, or that has a line break. */
  private static final int MAX_MESSAGE_BYTES = 5 * 1024;

  private ContactMessages() {}

  /** The same form if the line is empty. */
  static NativeForm append(NativeForm form, String line) {
    if (line.isEmpty() || !(form.body() instanceof NativeForm.Checks body)) {
      return form;
    }
    List<NativeForm.Check> checks =
        body.checks().stream().map(check -> append(check, " | " + line)).toList();
    return new NativeForm(
        form.resources(),
        form.filters(),
        form.params(),
        form.conditions(),
        form.variables(),
        new NativeForm.Checks(checks, body.annotations(), body.audited()),
        form.ignoreErrors());
  }

  private static NativeForm.Check append(NativeForm.Check check, String ending) {
    String fixed =
        check.message().isBlank()
            ? "failed expression: " + check.expression().strip()
            : check.message().strip();
    String computed = check.messageExpression();
    return new NativeForm.Check(
        check.expression(),
        fixed + ending,
        computed.isEmpty() ? "" : computed(computed, ending),
        check.reason());
  }

  /** An empty message stays empty, so that the API server still falls back on the fixed one. */
  private static String computed(String expression, String ending) {
    int room = MAX_MESSAGE_BYTES - Utf8.encodedLength(ending);
    return "[string(%s).trim()].map(text, text == '' || size(bytes(text)) > %s ? text : text + %s)[0]"
        .formatted(CelSource.enclosed(expression), room, CelSource.string(ending));
  }
}
