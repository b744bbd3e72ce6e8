package dev.fleetgate.gateway.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.SetContact;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;

/** A decision's message and warnings, each followed by where the developer can turn next. */
final class ResponseTexts {
  /** Above this total, the API server cuts every warning to 256 characters. */
  private static final int MAX_WARNINGS_LENGTH = 4096;

  private ResponseTexts() {}

  /** {@code link} leads to the decision, or is empty. */
  static String denial(Decision decision, String link) {
    StringBuilder text = new StringBuilder(decision.message());
    if (!link.isEmpty()) {
      appendLine(text, "Decision: " + link);
    }
    SetContact.linesFor(decision).forEach(line -> appendLine(text, line));
    return text.toString();
  }

  private static void appendLine(StringBuilder text, String line) {
    boolean atLineStart = text.isEmpty() || text.charAt(text.length() - 1) == '\n';
    text.append(atLineStart ? "" : "\n").append(line);
  }

  /** A contact is left out if the denial has it, or if it would get the policies' warnings cut. */
  static List<String> warnings(Decision decision) {
    if (decision.warnings().isEmpty()) {
      return List.of();
    }
    List<String> warnings = new ArrayList<>(decision.warnings());
    List<String> inDenial = SetContact.linesFor(decision);
    int length = warnings.stream().mapToInt(String::length).sum();
    for (String line : SetContact.linesFor(decision, PolicyResult.Effect.WARN)) {
      if (!inDenial.contains(line) && length + line.length() <= MAX_WARNINGS_LENGTH) {
        warnings.add(line);
        length += line.length();
      }
    }
    return warnings;
  }

  /** The console's page of a request's record. Any replica finds it by the uid and the cluster. */
  static String link(String consoleUrl, String cluster, String uid) {
    return consoleUrl.isEmpty()
        ? ""
        : consoleUrl + "/#/decisions/" + URLEncoder.encode(uid, UTF_8) + "?cluster=" + cluster;
  }
}
