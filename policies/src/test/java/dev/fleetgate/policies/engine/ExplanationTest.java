package dev.fleetgate.policies.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.engine.explain.Explanation;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.SecretValues;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.support.budget.Steps;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExplanationTest {
  private static final String RULES =
      "matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: ['*']}]}";
  private static final String SECRET =
      "{kind: {version: v1, kind: Secret}, resource: {version: v1, resource: secrets}, object: {metadata: {name: web}, data: {key: hunter2}}}";

  /**
   * A case is a {@link Scenario}. {@code expect} has members of the {@code policy} of that name, or
   * else of the first; {@code why} is short for one that did not match.
   */
  @TestFactory
  List<DynamicTest> cases() throws IOException {
    return Scenario.cases("explanations", ExplanationTest::run);
  }

  private static void run(MapValue row) throws InvalidReviewException {
    Scenario scenario = new Scenario(row);
    Phase phase = row.at("route").text().equals("mutate") ? Phase.MUTATE : Phase.VALIDATE;
    Value policy =
        Agreement.check(
                scenario.engine(),
                new EvaluationInput(phase, scenario.request(), scenario, Scenario.NOW))
            .stream()
            .filter(each -> row.at("policy").isNull() || each.at("policy").equals(row.at("policy")))
            .findFirst()
            .orElseThrow();
    MapValue expected =
        row.at("expect") instanceof MapValue members
            ? members
            : MapValue.builder().put("outcome", "not_matched").put("why", row.at("why")).build();
    expected.forEach(
        (key, value) -> assertThat(Json.text(policy.at(key))).isEqualTo(Json.text(value)));
  }

  private static Explanation explain(
      String set, Phase phase, AdmissionRequest request, Facts facts, Steps steps) {
    Engine engine =
        new Engine(
            "one", MapValue.EMPTY, Sets.link(set, LinkContext.Purpose.ADMISSION), false, false);
    return Explanation.of(engine, new EvaluationInput(phase, request, facts, Scenario.NOW), steps);
  }

  private static Explanation explain(String set, Phase phase, AdmissionRequest request) {
    return explain(set, phase, request, new Scenario(MapValue.EMPTY), Steps.unlimited());
  }

  private static AdmissionRequest request(String changes) throws InvalidReviewException {
    return Scenario.request(Yaml.map(changes));
  }

  private static Value first(Explanation explanation) {
    return explanation.describe().at("policies").items().get(0);
  }

  private static String validating(String spec, String binding) {
    return Sets.kubernetes(
        "ValidatingAdmissionPolicy",
        "{" + RULES + ", " + spec + "}",
        "validationActions: [Warn], " + binding);
  }

  @Test
  void aFindingNamesTheLineOfItsOwnCheck() throws InvalidReviewException {
    // The set starts at line 2.
    String set =
        """
        apiVersion: templates.gatekeeper.sh/v1
        kind: ConstraintTemplate
        metadata: {name: r}
        spec:
          crd: {spec: {names: {kind: R}}}
          targets:
            - target: admission.k8s.gatekeeper.sh
              rego: |
                package r
                violation[{"msg": "z"}] { true }
                violation[{"msg": "never"}] { false }
                violation[{"msg": "a"}] { true }
        ---
        apiVersion: templates.gatekeeper.sh/v1
        kind: ConstraintTemplate
        metadata: {name: c}
        spec:
          crd: {spec: {names: {kind: C}}}
          targets:
            - target: admission.k8s.gatekeeper.sh
              code:
                - engine: K8sNativeValidation
                  source:
                    validations:
                      - {expression: "false", message: same}
                      - {expression: "true"}
                      - {expression: "false", message: same}
        ---
        {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: R, metadata: {name: r}}
        ---
        {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: C, metadata: {name: c}}
        ---
        global_report_only: false
        policies:
          - {name: pod_no_host_pid, enabled: true}
        """;
    assertThat(
            explain(
                    set,
                    Phase.VALIDATE,
                    request("object: {metadata: {name: web}, spec: {hostPID: true}}"))
                .lines())
        .contains(
            "deny: R/r (validator) at test.yaml:30",
            "  test.yaml:11: deny: [r] z",
            "  test.yaml:13: deny: [r] a",
            "  test.yaml:26: deny: [c] same",
            "  test.yaml:28: deny: [c] same")
        .anyMatch(line -> line.startsWith("  test.yaml:36: deny: Pod web had violation"));
  }

  @Test
  void whatIsNotAtHandLeavesAPolicyUndetermined() throws InvalidReviewException {
    String set =
        validating(
            "validations: [{expression: 'true'}], paramKind: {apiVersion: v1, kind: ConfigMap}",
            "paramRef: {name: x}");
    Scenario held = new Scenario(MapValue.EMPTY);
    Facts namespacesOnly =
        (key, steps) -> key instanceof FactKey.Named ? held.get(key, steps) : null;
    assertThat(
            explain(set, Phase.VALIDATE, request("{}"), namespacesOnly, Steps.unlimited()).lines())
        .containsExactly(
            "the namespace gate read namespace \"shop\": found",
            "undetermined: p/b (validator) at test.yaml:2",
            "  the kind v1 ConfigMap of cluster \"one\" is unavailable: it was not recorded",
            "  read the kind v1 ConfigMap: unavailable (it was not recorded)");
    assertThat(
            first(explain(set, Phase.VALIDATE, request("{}"), held, Steps.atMost(0)))
                .at("why")
                .text())
        .endsWith("it took too long to explain");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "object.data.key == ''",
        "object.data.key == 'other'",
        "object.data == {}",
        "object == null",
        "object.data.key in object.metadata",
        "object.metadata[object.data.key] == 1"
      })
  void neitherAValueThatWasReadNorItsPathQuotesASecret(String check) throws InvalidReviewException {
    String set =
        validating("validations: [{expression: \"%s\", message: plain}]".formatted(check), "");
    Explanation explanation = explain(set, Phase.VALIDATE, request(SECRET));
    assertThat(first(explanation).at("checks").items())
        .singleElement()
        .satisfies(each -> assertThat(each.at("source").text()).isEqualTo(check));
    assertThat(Json.text(explanation.describe()) + explanation.lines()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {rules: [{name: r, match: {any: [{resources: {kinds: [Pod]}}]}, validate: {failureAction: Enforce, pattern: {spec: {hostPID: false}}}}]}}",
        "{apiVersion: policies.kyverno.io/v1, kind: ValidatingPolicy, metadata: {name: p}, spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}, validations: [{expression: '!object.spec.hostPID'}]}}"
      })
  void aDialectThatNamesNoCheckStillShowsWhatItRead(String set) throws InvalidReviewException {
    AdmissionRequest pod =
        request(
            "{object: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {hostPID: true, priority: 1}}}");
    Value values =
        first(explain(set, Phase.VALIDATE, pod)).at("checks").items().get(0).at("values");
    assertThat(Json.text(values))
        .contains("{\"path\":\"object.spec.hostPID\",\"value\":true}")
        .doesNotContain("priority");
  }

  @Test
  void aSecretsDataIsNeverQuoted() throws InvalidReviewException {
    String quoting =
        validating(
            "validations: [{expression: 'false', messageExpression: 'string(object.data.key)'}]",
            "");
    AdmissionRequest live = request(SECRET);
    Explanation explanation = explain(quoting, Phase.VALIDATE, live);
    assertThat(Json.text(explanation.describe()) + explanation.lines())
        .contains(PolicyResult.WITHHELD)
        .doesNotContain("hunter2");

    String harmless = validating("validations: [{expression: 'false', message: plain}]", "");
    assertThat(explain(harmless, Phase.VALIDATE, live).lines())
        .anyMatch(line -> line.endsWith("plain"));

    AdmissionRequest recorded = live.withObject(SecretValues.withheld((MapValue) live.object()));
    assertThat(first(explain(quoting, Phase.VALIDATE, recorded)).at("why").text())
        .isEqualTo("it reads a Secret's values, which are not recorded");
  }

  @Test
  void norIsWhatAMutatorCopiedFromOne() throws InvalidReviewException {
    String set =
        Sets.kubernetes(
                "MutatingAdmissionPolicy",
                "{"
                    + RULES
                    + ", paramKind: {apiVersion: v1, kind: Secret}, reinvocationPolicy: Never, mutations: [{patchType: JSONPatch, jsonPatch: {expression: \"[JSONPatch{op: 'add', path: '/spec/' + params.data.key, value: 1}]\"}}]}",
                "paramRef: {name: s}")
            + "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {key: hunter2}}\n---\n"
            + validating(
                "validations: [{expression: 'false', messageExpression: 'string(object.spec.map(key, key)[0])'}]",
                "");
    Explanation validation = explain(set, Phase.VALIDATE, request("object: {spec: {hunter2: 1}}"));
    Explanation both = explain(set, Phase.MUTATE, request("{}")).followedBy(validation);
    assertThat(Json.text(both.describe()) + both.lines())
        .contains("\"mutate\"", "\"warn\"")
        .doesNotContain("hunter2");
  }

  @Test
  void textsAndFindingsAreBounded() throws InvalidReviewException {
    String set =
        Sets.constraint(
            "rego: \"package p\\nviolation[{`msg`: msg}] { n := numbers.range(1, 50)[_]; msg := sprintf(`%v %v`, [n, input.review.name]) }\"",
            "");
    Value policy = first(explain(set, Phase.VALIDATE, request("name: " + "x".repeat(5000))));
    assertThat(policy.at("findings").items())
        .hasSize(20)
        .allMatch(finding -> finding.at("message").text().length() == 1024);
    assertThat(policy.at("moreFindings")).isEqualTo(new IntValue(30));
  }
}
