package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.kubernetes.Status;
import dev.fleetgate.policies.policy.Finding;
import dev.fleetgate.policies.policy.Validation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Adds the policies' results up to a decision. Modes and the failure policy are applied here alone.
 */
final class Tally {
  private final boolean ignoreUnavailable;
  private final boolean observe;
  private final List<PolicyResult> results = new ArrayList<>();
  private final Set<String> unavailable = new LinkedHashSet<>();
  private final List<String> denials = new ArrayList<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final AuditAnnotations annotations = new AuditAnnotations();
  private Decision.Verdict verdict = Decision.Verdict.ALLOWED;
  private Status status = Status.FORBIDDEN;
  private Decision.@Nullable Change change;

  Tally(boolean ignoreUnavailable, boolean observe) {
    this.ignoreUnavailable = ignoreUnavailable;
    this.observe = observe;
  }

  void unknownNamespace(String message) {
    verdict = Decision.Verdict.UNKNOWN_NAMESPACE;
    denials.add(message);
  }

  void unavailable(String skipped, String cause) {
    if (ignoreUnavailable) {
      warnings.add(Warnings.sendable(skipped + " was skipped: " + cause));
    } else {
      verdict = Decision.Verdict.UNAVAILABLE;
      status = Status.UNAVAILABLE;
      unavailable.add(cause);
    }
  }

  void undetermined(PolicyResult.Undetermined result, boolean decisive) {
    results.add(result);
    if (decisive) {
      unavailable("policy \"" + result.source().policy().name() + "\"", result.message());
    }
  }

  void add(Placed<?> source, Validation validation) {
    for (Finding finding : validation.findings()) {
      PolicyResult.Objected result = new PolicyResult.Objected(source, finding);
      results.add(result);
      if (result.effect() == PolicyResult.Effect.DENY) {
        deny(finding);
      } else if (result.effect() == PolicyResult.Effect.WARN) {
        warnings.add(Warnings.sendable(finding.warning()));
      }
    }
    if (source.placement().mode() != Mode.SHADOW) {
      validation.annotations().forEach(annotations::add);
    }
  }

  void add(PolicyResult.Changed result) {
    results.add(result);
    if (result.effect() == PolicyResult.Effect.WARN) {
      warnings.add(Warnings.sendable(result.message()));
    }
  }

  void change(Decision.@Nullable Change latest) {
    change = latest;
  }

  boolean allows() {
    return verdict == Decision.Verdict.ALLOWED;
  }

  private void deny(Finding finding) {
    if (verdict == Decision.Verdict.ALLOWED) {
      verdict = Decision.Verdict.DENIED;
      status = finding.status();
    }
    denials.add(finding.message());
  }

  Decision decision() {
    List<String> lines = new ArrayList<>(unavailable);
    lines.addAll(denials);
    return new Decision(
        verdict,
        observe,
        status,
        String.join("\n", lines),
        observe ? List.of() : Warnings.capped(warnings),
        observe ? Map.of() : annotations.sendable(),
        results,
        allows() && !observe ? change : null);
  }
}
