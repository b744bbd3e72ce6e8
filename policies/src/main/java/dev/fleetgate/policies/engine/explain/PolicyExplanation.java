package dev.fleetgate.policies.engine.explain;

import static dev.fleetgate.policies.engine.explain.ExplanationLimits.cut;
import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.PolicyTrace;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.engine.redaction.SecretRedactor;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.spi.policy.Mutator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One policy's part of an explanation, bounded and safe to show.
 *
 * @param why empty if there is nothing to add to the outcome
 * @param moreFindings how many were left out
 */
record PolicyExplanation(
    ScopedPolicy<?> source,
    PolicyOutcome outcome,
    String why,
    List<Entry> findings,
    int moreFindings,
    List<String> paths,
    List<FactRead> facts,
    EvidenceExcerpt evidence,
    ScopedPolicy.@Nullable ScopedExemption exemption) {

  /** A failed check, or a change. */
  record Entry(PolicyResult.Effect effect, String message, Location check) {}

  static PolicyExplanation of(
      PolicyTrace trace,
      SecretRedactor redactor,
      EvidenceExcerpt.Factory excerpts,
      int maxFindings) {
    PolicyOutcome outcome = PolicyOutcome.of(trace);
    List<PolicyResult> results =
        trace.results().stream()
            .filter(result -> result.effect() != PolicyResult.Effect.UNDETERMINED)
            .toList();
    List<Entry> findings =
        results.stream()
            .limit(maxFindings)
            .map(
                result ->
                    new Entry(result.effect(), cut(redactor.message(result)), check(trace, result)))
            .toList();
    return new PolicyExplanation(
        trace.source(),
        outcome,
        cut(why(trace, outcome, redactor)),
        findings,
        results.size() - findings.size(),
        redactor.paths(trace).stream()
            .limit(ExplanationLimits.PATHS_PER_POLICY)
            .map(ExplanationLimits::cut)
            .toList(),
        FactRead.of(trace.facts(), ExplanationLimits.FACTS_PER_POLICY),
        results.isEmpty()
            ? EvidenceExcerpt.NONE
            : excerpts.of(
                trace,
                results.stream().map(result -> check(trace, result)).collect(Collectors.toSet())),
        outcome == PolicyOutcome.NOT_MATCHED ? null : trace.exemptionUsed());
  }

  private static String why(PolicyTrace trace, PolicyOutcome outcome, SecretRedactor redactor) {
    for (PolicyResult result : trace.results()) {
      if (result instanceof PolicyResult.Undetermined) {
        return result.message();
      }
    }
    if (outcome == PolicyOutcome.NOT_MATCHED || outcome == PolicyOutcome.NOT_RUN) {
      return requireNonNullElse(redactor.why(trace), "");
    }
    Location ignored = trace.ignoredError();
    return ignored == null
        ? ""
        : "an error at " + ignored + " was passed over, since failurePolicy is Ignore";
  }

  private static Location check(PolicyTrace trace, PolicyResult result) {
    PolicyResult own =
        result instanceof PolicyResult.Exempted exempted ? exempted.original() : result;
    return own instanceof PolicyResult.Objected objected
        ? trace.check(objected.finding())
        : trace.source().policy().location();
  }

  boolean mutator() {
    return source.policy() instanceof Mutator;
  }

  String role() {
    return mutator() ? "mutator" : "validator";
  }
}
