package dev.fleetgate.policies.engine;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.Validation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Adds the policies' results up to a decision. Modes and the failure policy are applied here alone.
 */
final class DecisionBuilder {
  private static final String EXEMPTED = "exempted";

  /** The API server shows 4,096 characters of warnings in all, so more would never be seen. */
  private static final int MAX_WARNINGS = 100;

  private final Engine engine;
  private final AdmissionRequest request;
  private final List<PolicyResult> results = new ArrayList<>();

  /** The gateway's own reasons to deny. */
  private final Set<String> causes = new LinkedHashSet<>();

  private final Denials denials = new Denials();

  /** Each with the format of the policy that gave it as a warning of its own, if one did. */
  private final Map<String, DenialFormat> warnings = new LinkedHashMap<>();

  private final AuditAnnotations annotations = new AuditAnnotations();
  private Decision.Verdict verdict = Decision.Verdict.ALLOWED;
  private Status status = Status.FORBIDDEN;
  private boolean skipped;
  private Decision.@Nullable Change change;

  DecisionBuilder(Engine engine, AdmissionRequest request) {
    this.engine = engine;
    this.request = request;
  }

  void unknownNamespace(String message) {
    verdict = Decision.Verdict.UNKNOWN_NAMESPACE;
    causes.add(message);
  }

  void unavailable(String check, String cause) {
    if (engine.ignoreUnavailable()) {
      skipped = true;
      warn(check + " was skipped: " + cause, DenialFormat.LINES);
    } else {
      verdict = Decision.Verdict.UNAVAILABLE;
      status = Status.UNAVAILABLE;
      causes.add(cause);
    }
  }

  void undetermined(PolicyResult.Undetermined result, boolean decisive) {
    results.add(result);
    if (decisive) {
      unavailable("policy \"" + result.source().policy().name() + "\"", result.message());
    }
  }

  void add(
      ScopedPolicy<?> source, ExemptionMatch match, Validation validation, boolean deniesOnce) {
    boolean denied = false;
    for (Finding finding : validation.findings()) {
      boolean denial = finding.action() == Finding.Action.DENY;
      if (!(denial && denied && deniesOnce)) {
        add(new PolicyResult.Objected(source, finding), match);
      }
      denied |= denial;
    }
    for (Validation.Excused excused : validation.excused()) {
      source.exemptions().stream()
          .filter(each -> each.scope().mayAffect(source.scope()))
          .filter(each -> each.exemption().name().equals(excused.exemption()))
          .findFirst()
          .ifPresent(
              by ->
                  add(new PolicyResult.Objected(source, excused.finding()), ExemptionMatch.by(by)));
    }
    if (source.scope().mode() != Mode.SHADOW) {
      validation.annotations().forEach(annotations::add);
    }
  }

  void add(PolicyResult result, ExemptionMatch match) {
    if (match.by() != null) {
      PolicyResult.Exempted exempted = new PolicyResult.Exempted(result, match.by());
      results.add(exempted);
      if (result.source().scope().mode() != Mode.SHADOW) {
        annotations.add(
            new Validation.Annotation(
                EXEMPTED, exempted.describeForLog(engine.policies().sensitiveFields(), request)));
      }
      return;
    }
    results.add(result);
    if (result.effect() == PolicyResult.Effect.WARN) {
      boolean own =
          result instanceof PolicyResult.Objected objected
              && objected.finding().action() == Finding.Action.WARN;
      warn(result.message(), own ? result.source().policy().denialFormat() : DenialFormat.LINES);
    } else if (result.effect() == PolicyResult.Effect.DENY
        && result instanceof PolicyResult.Objected objected) {
      deny(objected);
    }
  }

  void change(Decision.@Nullable Change latest) {
    change = latest;
  }

  boolean allows() {
    return verdict == Decision.Verdict.ALLOWED;
  }

  /** The API server silently drops a warning with a control character, such as a line break. */
  private void warn(String warning, DenialFormat format) {
    if (warnings.size() < MAX_WARNINGS) {
      warnings.putIfAbsent(CharMatcher.javaIsoControl().collapseFrom(warning, ' '), format);
    }
  }

  private void deny(PolicyResult.Objected objected) {
    if (verdict == Decision.Verdict.ALLOWED) {
      verdict = Decision.Verdict.DENIED;
      status = objected.finding().status();
    }
    denials.add(objected.source().policy(), objected.finding());
  }

  Decision decision() {
    List<String> lines = new ArrayList<>(causes);
    lines.addAll(denials.texts(request));
    List<String> shown = new ArrayList<>(warnings.size());
    warnings.forEach(
        (warning, format) -> {
          if (!denials.hideWarningsOf(format)) {
            shown.add(warning);
          }
        });
    boolean observe = engine.observe();
    return new Decision(
        verdict,
        observe,
        skipped,
        status,
        String.join("\n", lines),
        observe ? List.of() : List.copyOf(shown),
        observe ? Map.of() : annotations.sendable(),
        results,
        allows() && !observe ? change : null);
  }
}
