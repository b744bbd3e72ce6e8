package dev.fleetgate.gateway.admin;

import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Optional;

/**
 * Corrects an explanation where it contradicts the record. A second evaluation can differ: a
 * Secret's values are gone, and a policy that timed out then may finish now.
 */
final class ExplanationVerifier {
  private static final String UNDETERMINED = "undetermined";
  private static final String OUTCOME = "outcome";
  private static final String WHY = "why";
  private static final int MAX_FINDINGS = 20;

  private ExplanationVerifier() {}

  static MapValue correct(MapValue explanation, List<Value> results) {
    List<Value> policies = explanation.at("policies").items();
    ListValue corrected =
        ListValue.from(policies, policy -> correctPolicy((MapValue) policy, results));
    // A patch from an evaluation that went otherwise is not the one that was held back.
    MapValue certain =
        corrected.equals(explanation.at("policies"))
            ? explanation
            : explanation.without("observedPatch");
    return certain.with("policies", corrected);
  }

  private static MapValue correctPolicy(MapValue policy, List<Value> results) {
    List<Value> own =
        results.stream()
            .filter(result -> result.at("set").equals(policy.at("set")))
            .filter(result -> result.at("policy").equals(policy.at("policy")))
            .toList();
    String now = policy.at(OUTCOME).text();
    Optional<String> then =
        DecisionRecord.GRAVEST_FIRST.stream()
            .filter(effect -> own.stream().anyMatch(result -> has(result, effect)))
            .findFirst();
    boolean agrees =
        then.map(now::equals)
            .orElse(
                !DecisionRecord.GRAVEST_FIRST.contains(now)
                    || results.size() >= DecisionRecord.MAX_RESULTS);
    if (agrees || now.equals("not_run")) {
      return policy;
    }
    String cause = now.equals(UNDETERMINED) ? ": " + policy.at(WHY).text() : "";
    String why =
        own.stream()
            .filter(result -> has(result, UNDETERMINED))
            .map(result -> result.at("message").text())
            .findFirst()
            .orElse("this is the recorded result, as it cannot be retraced" + cause);
    List<MapValue> findings =
        own.stream()
            .filter(result -> !has(result, UNDETERMINED))
            .map(result -> finding(result, policy))
            .toList();
    MapValue.Builder corrected =
        MapValue.builder()
            .putAll(
                policy
                    .without("findings")
                    .without("moreFindings")
                    .without("paths")
                    .without("checks"))
            .put(OUTCOME, then.orElse("passed"))
            .put(WHY, why);
    if (!findings.isEmpty()) {
      corrected.put("findings", ListValue.copyOf(findings.stream().limit(MAX_FINDINGS).toList()));
    }
    if (findings.size() > MAX_FINDINGS) {
      corrected.put("moreFindings", findings.size() - MAX_FINDINGS);
    }
    return corrected.build();
  }

  private static boolean has(Value result, String effect) {
    return result.at("effect").text().equals(effect);
  }

  private static MapValue finding(Value result, MapValue policy) {
    return MapValue.builder()
        .put("effect", result.at("effect"))
        .put("message", result.at("message"))
        .put("check", result.at("check").isNull() ? policy.at("location") : result.at("check"))
        .build();
  }
}
