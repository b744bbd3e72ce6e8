package dev.fleetgate.gateway.cli.suite;

import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.EvaluationTrace;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.PolicyTrace;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.RuleOutcome;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * One policy of a Kyverno test, as a set of its own: its values can give it another request than
 * the other policies get, and a policy that is refused does not stop them.
 *
 * @param errors why it cannot run
 */
record TestedPolicy(Manifest manifest, Engine engine, List<Problem> errors) {
  /** The result of a rule that the request did not reach. */
  static final String UNMATCHED = "no match";

  /**
   * @param rule empty for a policy without rules
   * @param result in a test's words, or else {@link #UNMATCHED} or "undetermined"
   */
  record RuleVerdict(String rule, String result, String detail) {}

  /** What one phase made of a request. */
  record PhaseResult(List<RuleVerdict> verdicts, Value object) {}

  static boolean isPolicy(Manifest manifest) {
    return manifest.type().kind().endsWith("Policy");
  }

  /** {@code others} are the test's bindings, exceptions and settings. */
  static TestedPolicy load(Manifest policy, List<Manifest> others, KyvernoValues values) {
    List<Manifest> manifests = new ArrayList<>(List.of(policy));
    String bindingKind = policy.type().kind() + "Binding";
    for (Manifest other : others) {
      String bound = other.root().value().at("spec").at("policyName").text();
      if (bound.isEmpty()
          || (bound.equals(policy.name()) && other.type().kind().equals(bindingKind))) {
        manifests.add(other);
      }
    }
    if (bindingKind.endsWith("AdmissionPolicyBinding")
        && manifests.stream().noneMatch(each -> each.type().kind().equals(bindingKind))) {
      manifests.addAll(bindingEverywhere(policy));
    }
    Problems problems = new Problems();
    PolicySet set =
        PolicySet.of(
            policy.location(), manifests, List.of(values.variablesOf(policy.name())), problems);
    PolicyIndex index = Linker.linkAlone(set, LinkContext.Purpose.TEST, Instant.now(), problems);
    return new TestedPolicy(
        policy, new Engine("test", MapValue.EMPTY, index, false, false), problems.errors());
  }

  /** Kyverno's runner runs one of Kubernetes' own policies even if nothing binds it. */
  private static List<Manifest> bindingEverywhere(Manifest policy) {
    MapValue.Builder spec = MapValue.builder().put("policyName", policy.name());
    if (policy.type().kind().startsWith("Validating")) {
      spec.put("validationActions", ListValue.ofStrings(List.of("Deny")));
    }
    MapValue binding =
        MapValue.builder()
            .put("apiVersion", policy.type().apiVersion())
            .put("kind", policy.type().kind() + "Binding")
            .put("metadata", MapValue.builder().put("name", "test").build())
            .put("spec", spec.build())
            .build();
    return Manifest.readAll(
        new SourceFile(policy.location().file(), Json.bytes(binding)), new Problems());
  }

  /** Only a ClusterPolicy and a Policy have rules, and take a test's values. */
  boolean hasRules() {
    return !rules().isEmpty();
  }

  List<String> rules() {
    return manifest.root().value().at("spec").at("rules").items().stream()
        .map(rule -> rule.at("name").text())
        .toList();
  }

  PhaseResult run(Phase phase, AdmissionRequest request, Facts facts) {
    EvaluationInput input = new EvaluationInput(phase, request, facts, Instant.now());
    EvaluationTrace trace = EvaluationTrace.of(engine, input, Steps.unlimited());
    List<RuleVerdict> verdicts = new ArrayList<>();
    for (PolicyTrace each : trace.policyTraces()) {
      if (each.source().policy() instanceof Mutator == (phase == Phase.MUTATE)) {
        verdicts.addAll(verdictsOf(each));
      }
    }
    Decision.Change change = trace.decision().change();
    return new PhaseResult(verdicts, change == null ? request.object() : change.object());
  }

  private List<RuleVerdict> verdictsOf(PolicyTrace trace) {
    String name = trace.source().policy().name();
    List<String> rules =
        trace.source().policy().ruleNames().isEmpty()
            ? List.of(name)
            : trace.source().policy().ruleNames();
    String detail =
        trace.results().isEmpty()
            ? Objects.toString(trace.why(), "")
            : trace.results().stream()
                .map(PolicyResult::message)
                .distinct()
                .collect(Collectors.joining("; "));
    boolean undetermined =
        trace.results().stream().anyMatch(PolicyResult.Undetermined.class::isInstance);
    Map<String, RuleOutcome> outcomes = trace.rules();
    if (outcomes.isEmpty() && trace.stage() == PolicyTrace.Stage.MATCHED) {
      outcomes = Map.of("", outcomeOf(trace));
    }
    if (trace.exemption() == null && (undetermined || outcomes.isEmpty())) {
      String result = undetermined ? "undetermined" : UNMATCHED;
      return rules.stream().map(rule -> new RuleVerdict(ruleIn(rule), result, detail)).toList();
    }
    return outcomes.entrySet().stream()
        .map(
            rule ->
                trace.exemption() == null
                    ? new RuleVerdict(rule.getKey(), EnumNames.of(rule.getValue()), detail)
                    : new RuleVerdict(
                        rule.getKey(), KyvernoExpectation.SKIP, "an exception covers it"))
        .toList();
  }

  /** The engine's name for a rule starts with that of its policy. */
  private String ruleIn(String name) {
    return rules().stream()
        .filter(rule -> name.endsWith("/" + rule))
        .findFirst()
        .orElse(hasRules() ? name.substring(name.lastIndexOf('/') + 1) : "");
  }

  /** For a policy that reports no outcome itself. */
  private static RuleOutcome outcomeOf(PolicyTrace trace) {
    RuleOutcome outcome = trace.ignoredError() == null ? RuleOutcome.PASS : RuleOutcome.ERROR;
    for (PolicyResult result : trace.results()) {
      if (result instanceof PolicyResult.Objected objected) {
        return objected.finding().violation().error() ? RuleOutcome.ERROR : RuleOutcome.FAIL;
      }
    }
    return outcome;
  }
}
