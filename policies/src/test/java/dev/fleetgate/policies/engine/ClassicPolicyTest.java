package dev.fleetgate.policies.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.Refusal;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.RuleOutcome;
import dev.fleetgate.policies.spi.policy.Validator;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the rest of the gateway learns from Kyverno's classic policies. */
class ClassicPolicyTest {
  private static final String PODS = "match: {any: [{resources: {kinds: [Pod]}}]}";
  private static final String SERVICES = "match: {any: [{resources: {kinds: [Service]}}]}";
  private static final String DENY = "validate: {deny: {}}";
  private static final String ON_UPDATE =
      "preconditions: {all: [{key: '{{ request.operation }}', operator: AnyIn, value: [UPDATE]}]}";

  private static String policy(String options, String... rules) {
    return "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {%s rules: [{%s}]}}\n---\n"
        .formatted(options, String.join("}, {", rules));
  }

  private static String exception(String name, String metadata, String spec) {
    return "{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: %s, %s}, spec: {exceptions: [{policyName: p, ruleNames: [r]}], %s, %s}}\n---\n"
        .formatted(name, metadata, PODS, spec);
  }

  private static Validator first(String text, LinkContext.Purpose purpose) {
    return (Validator) Sets.link(text, purpose).all().get(0).policy();
  }

  private static Set<Operation> operations(String rule) {
    return first(policy("", "name: r, " + rule), LinkContext.Purpose.ADMISSION)
        .matchRules()
        .stream()
        .flatMap(each -> each.operations().stream())
        .collect(Collectors.toSet());
  }

  private static AdmissionRequest pod(String spec) throws InvalidReviewException {
    return Scenario.request(
        Yaml.value(
            "object: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: " + spec + "}"));
  }

  @Test
  void eachRuleIsAPolicyWithANameOfItsOwn() {
    String stem = "x".repeat(50);
    String text =
        policy(
            "",
            "name: " + stem + "a, " + PODS + ", " + DENY,
            "name: " + stem + "b, " + PODS + ", " + DENY);
    assertThat(Sets.link(text, LinkContext.Purpose.ADMISSION).all())
        .map(scoped -> scoped.policy().name())
        .hasSize(6)
        .doesNotHaveDuplicates()
        .contains(
            "p/" + stem + "a", "p/autogen-" + stem + "b", "p/autogen-cronjob-" + "x".repeat(47));
  }

  @Test
  void onlyOperationsThatARuleCanObjectToAreRegistered() {
    assertThat(operations(SERVICES + ", " + DENY)).contains(Operation.CREATE, Operation.DELETE);
    assertThat(operations(SERVICES + ", validate: {pattern: {kind: Service}}"))
        .contains(Operation.CREATE, Operation.UPDATE)
        .doesNotContain(Operation.DELETE);
    assertThat(operations(SERVICES + ", " + DENY + ", " + ON_UPDATE))
        .containsExactly(Operation.UPDATE);
  }

  @Test
  void anAuditLeavesOutWhatNeedsALiveRequest() {
    String user =
        "validate: {deny: {conditions: [{key: '{{ request.userInfo.username }}', operator: Equals, value: a}]}}";
    assertThat(
            Stream.of(
                    policy("admission: false,", "name: r, " + SERVICES + ", " + DENY),
                    policy("background: false,", "name: r, " + SERVICES + ", " + DENY),
                    policy("", "name: r, " + SERVICES + ", " + user),
                    policy("", "name: r, " + SERVICES + ", " + DENY + ", " + ON_UPDATE))
                .map(text -> first(text, LinkContext.Purpose.AUDIT).notAuditable())
                .map(note -> note.map(NotAuditable::reason).orElse("")))
        .containsExactly(
            "",
            "spec.background is false",
            "it depends on the requesting user",
            "its preconditions hold only on UPDATE, DELETE or CONNECT");
  }

  @Test
  void requirementsCoverLoopsAndExceptions() {
    String rule =
        "name: r, "
            + PODS
            + ", validate: {foreach: [{list: request.object.spec.containers, deny: {},"
            + " context: [{name: c, configMap: {name: limits, namespace: shop}}]}]}";
    String byRole =
        exception(
            "e",
            "",
            "conditions: {all: [{key: admin, operator: AnyIn, value: '{{ request.clusterRoles }}'}]}");
    assertThat(
            first(policy("", rule) + byRole, LinkContext.Purpose.ADMISSION).requirements().reads())
        .map(read -> read.type().kind())
        .containsExactlyInAnyOrder("ConfigMap", "RoleBinding", "ClusterRoleBinding");
  }

  @Test
  void aTraceHasEachRulesOutcome() throws InvalidReviewException {
    String text =
        policy(
            "",
            "name: passes, " + PODS + ", validate: {pattern: {kind: Pod}}",
            "name: fails, " + PODS + ", " + DENY,
            "name: skips, " + PODS + ", " + DENY + ", " + ON_UPDATE,
            "name: errs, " + PODS + ", validate: {pattern: {kind: '{{ request.missing }}'}}",
            "name: unmatched, " + SERVICES + ", " + DENY);
    Engine engine =
        new Engine("one", MapValue.EMPTY, Sets.link(text, LinkContext.Purpose.TEST), false, false);
    EvaluationInput input =
        new EvaluationInput(Phase.VALIDATE, pod("{}"), new Scenario(MapValue.EMPTY), Scenario.NOW);
    Map<String, RuleOutcome> outcomes = new HashMap<>();
    EvaluationTrace.of(engine, input, Steps.unlimited())
        .policyTraces()
        .forEach(trace -> outcomes.putAll(trace.rules()));
    assertThat(outcomes)
        .isEqualTo(
            Map.of(
                "passes", RuleOutcome.PASS,
                "fails", RuleOutcome.FAIL,
                "skips", RuleOutcome.SKIP,
                "errs", RuleOutcome.ERROR));
  }

  @Test
  void exceptionsForControlsOfPodSecurityAddUp() throws InvalidReviewException {
    String baseline =
        policy(
                "validationFailureAction: Enforce,",
                "name: r, " + PODS + ", validate: {podSecurity: {level: baseline}}")
            + exception("host", "", "podSecurity: [{controlName: Host Namespaces}]");
    String both =
        baseline + exception("paths", "", "podSecurity: [{controlName: HostPath Volumes}]");
    AdmissionRequest request = pod("{hostPID: true, volumes: [{name: v, hostPath: {path: /}}]}");
    assertThat(
            Sets.judge(Sets.link(baseline, LinkContext.Purpose.ADMISSION), Phase.VALIDATE, request))
        .singleElement()
        .satisfies(result -> assertThat(result.effect()).isEqualTo(PolicyResult.Effect.DENY))
        .satisfies(
            result -> assertThat(result.message()).contains("hostPath").doesNotContain("hostPID"));
    assertThat(Sets.judge(Sets.link(both, LinkContext.Purpose.ADMISSION), Phase.VALIDATE, request))
        .map(PolicyResult::effect)
        .containsExactly(PolicyResult.Effect.EXEMPTED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "podSecurity: [{controlName: Host Namespaces}]"})
  void aTenantsExceptionLiftsNoPolicyOfTheFleet(String controls) throws InvalidReviewException {
    String baseline =
        policy(
            "validationFailureAction: Enforce,",
            "name: r, " + PODS + ", validate: {podSecurity: {level: baseline}}");
    List<PolicyResult.Effect> effects = new ArrayList<>();
    for (Set<String> mayExempt : List.of(Set.<String>of(), Set.of("fleet"))) {
      PolicySetScope tenant =
          new PolicySetScope(
              "shop", Mode.ENFORCE, List.of(NameGlob.parse("shop")), Set.of(), mayExempt, false);
      PolicyIndex index =
          new Linker(LinkContext.Purpose.ADMISSION, new Problems())
              .link(
                  List.of(
                      new Linker.ScopedSet(
                          compile(baseline, new Problems()), PolicySetScope.everywhere("fleet")),
                      new Linker.ScopedSet(
                          compile(exception("e", "", controls), new Problems()), tenant)));
      Sets.judge(index, Phase.VALIDATE, pod("{hostPID: true}"))
          .forEach(result -> effects.add(result.effect()));
    }
    assertThat(effects)
        .as("without and with the fleet's grant")
        .containsExactly(PolicyResult.Effect.DENY, PolicyResult.Effect.EXEMPTED);
  }

  @ParameterizedTest
  @CsvSource({
    "2030-02-01, 2030-02-01T00:00:00Z",
    "2030-02-01T183000Z, 2030-02-01T18:30:00Z",
    "1.5h, 2030-01-01T01:30:00Z",
    "1w2days3h, 2030-01-10T03:00:00Z"
  })
  void anExceptionExpiresByItsLabel(String label, Instant expiry) {
    String metadata =
        "creationTimestamp: '2030-01-01T00:00:00Z', labels: {cleanup.kyverno.io/ttl: '"
            + label
            + "'}";
    assertThat(Sets.link(exception("e", metadata, ""), LinkContext.Purpose.ADMISSION).exemptions())
        .map(each -> each.exemption().expires())
        .containsExactly(expiry);
  }

  @Test
  void aRefusalNamesItsPolicyRuleAndFeature() {
    Problems problems = new Problems();
    compile(policy("", "name: r, " + PODS + ", generate: {kind: Secret}"), problems);
    assertThat(problems.all())
        .map(Problem::refusal)
        .containsExactly(
            new Refusal("ClusterPolicy \"p\"", "r", "generate", "Fleetgate creates no objects"));
  }

  @Test
  void aDenialReadsBackAsYamlWhateverItsMessage() throws InvalidReviewException {
    PolicyIndex index =
        Sets.link(
            policy(
                "validationFailureAction: Enforce,",
                "name: r, "
                    + PODS
                    + ", validate: {message: '{{- request.object.spec }}', deny: {}}"),
            LinkContext.Purpose.ADMISSION);
    Engine engine = new Engine("one", MapValue.EMPTY, index, false, false);
    List<String> pieces =
        List.of(
            "word",
            "a longer piece",
            " ",
            "  ",
            "'",
            "\"",
            ": ",
            " #",
            "\n",
            "\t",
            "-",
            "1",
            "true",
            "é",
            "\\");
    Random random = new Random(19);
    for (int i = 0; i < 300; i++) {
      String message =
          random
              .ints(1 + random.nextInt(40), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      AdmissionRequest request = pod(Json.text(new StringValue(message)));
      EvaluationInput input =
          new EvaluationInput(Phase.VALIDATE, request, new Scenario(MapValue.EMPTY), Scenario.NOW);
      String denial =
          ((Decision) engine.attempt(input, Steps.unlimited(), Steps.unlimited())).message();
      assertThat(Yaml.value(denial.substring(denial.indexOf("p:\n"))).at("p").at("r").text())
          .isEqualTo(message);
    }
  }

  private static PolicySet compile(String text, Problems problems) {
    return PolicySet.compile(Location.of("set"), List.of(Yaml.file("---\n" + text)), problems);
  }
}
