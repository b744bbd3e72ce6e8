package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KyvernoTestCommandTest {
  private static final String PODS = "match: {any: [{resources: {kinds: [Pod]}}]}";
  private static final String NEEDS_OWNER =
      PODS + ", validate: {message: name an owner, pattern: {metadata: {labels: {owner: '?*'}}}}";
  private static final String RESOURCES =
      """
      {apiVersion: v1, kind: Pod, metadata: {name: owned, labels: {owner: ada}}, spec: {}}
      ---
      {apiVersion: v1, kind: Pod, metadata: {name: stray, namespace: lab}, spec: {}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: door}}
      """;

  @TempDir private Path folder;
  private Workspace workspace;
  private String output = "";

  @BeforeEach
  void writeFiles() {
    workspace = new Workspace(folder);
    workspace.write(".kyverno-test/resources.yaml", "---\n" + RESOURCES);
    writeRule(NEEDS_OWNER);
  }

  private static String policy(String name, String rule) {
    return """
        ---
        apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: %s}
        spec: {background: false, rules: [{name: r, %s}]}
        """
        .formatted(name, rule);
  }

  private void writeRule(String rule) {
    workspace.write("policy.yaml", policy("p", rule));
  }

  private int run(String... arguments) {
    StringWriter text = new StringWriter();
    int status = Main.run(new PrintWriter(text, true), new PrintWriter(text, true), arguments);
    output = text.toString();
    return status;
  }

  private void writeTest(String keys, String... results) {
    workspace.write(
        ".kyverno-test/kyverno-test.yaml",
        """
        apiVersion: cli.kyverno.io/v1alpha1
        kind: Test
        metadata: {name: t}
        policies: [../policy.yaml]
        resources: [resources.yaml]
        results: [%s]
        %s
        """
            .formatted(String.join(", ", results), keys));
  }

  private List<String> outcomes(String keys, String... results) {
    writeTest(keys, results);
    run("test", folder.toString(), "-o", "json");
    return Json.parse(output).at("cases").items().stream()
        .map(each -> each.at("outcome"))
        .map(Value::text)
        .toList();
  }

  private void assertPasses(String keys, String... results) {
    assertThat(outcomes(keys, results)).as(output).hasSize(results.length).containsOnly("passed");
  }

  private static String expect(String resource, String result) {
    return "{policy: p, rule: r, resources: [%s], result: %s}".formatted(resource, result);
  }

  @ParameterizedTest
  @CsvSource({
    "owned, pass, ''",
    "lab/stray, fail, ''",
    "web, fail, ''",
    "door, skip, ''",
    "absent, skip, ''",
    "owned, fail, 'expected fail, but got pass'",
    "stray, pass, name an owner",
    "stray, skip, 'expected skip, but got fail'",
    "stray, warn, 'expected warn, but got fail'",
    "door, pass, does not match",
    "door, fail, does not match",
    "default/stray, fail, no such resource",
    "'', pass, 'expected pass, but got fail'"
  })
  void onlyTheStatedResultMeetsAnExpectation(String resource, String result, String complaint) {
    assertThat(outcomes("", expect(resource, result)))
        .containsExactly(complaint.isEmpty() ? "passed" : "failed");
    assertThat(output).contains(complaint);
  }

  @Test
  void aMistakeInTheTestFailsIt() {
    assertThat(
            outcomes(
                "",
                "{policy: p, rule: autogen-r, resources: [web], result: fail}",
                "{policy: p, rule: s, resources: [owned], result: pass}",
                "{policy: q, rule: r, resources: [owned], result: skip}"))
        .containsExactly("passed", "failed", "failed");
    assertThat(output).contains("has no rule", "no such policy");
    assertThat(outcomes("exception: [x.yaml]", expect("owned", "pass"))).containsExactly("failed");
    assertThat(output).contains("unknown key");
  }

  @Test
  void aPatchedResourceMustBeEqual() {
    writeRule(PODS + ", mutate: {patchStrategicMerge: {metadata: {labels: {+(owner): nobody}}}}");
    String pod =
        "{apiVersion: v1, kind: Pod, metadata: {name: stray, namespace: lab, labels: {owner: %s}}}";
    workspace.write(".kyverno-test/right.yaml", pod.formatted("nobody"));
    workspace.write(".kyverno-test/wrong.yaml", pod.formatted("ada"));
    assertThat(
            outcomes(
                "",
                expect("stray", "pass, patchedResources: right.yaml"),
                expect("owned", "skip"),
                expect("stray", "pass, patchedResources: wrong.yaml"),
                expect("web", "pass, patchedResources: right.yaml")))
        .containsExactly("passed", "passed", "failed", "failed");
    assertThat(output).contains("differs at /metadata/labels/owner", "does not hold Deployment");
  }

  @Test
  void valuesGiveTheOperationAndStandInForTheCluster() {
    writeRule(
        PODS
            + ", context: [{name: frozen, configMap: {name: c, namespace: ops}}],"
            + " validate: {deny: {conditions: {all: [{key: '{{ request.operation }}',"
            + " operator: Equals, value: '{{ frozen.data.verb }}'}]}}}");
    assertPasses(
        """
        values:
          policies:
            - name: p
              rules: [{name: r, values: {frozen.data.verb: DELETE}}]
              resources: [{name: owned, values: {request.operation: DELETE}}]
        """,
        expect("owned", "fail"),
        expect("stray", "pass"),
        expect("web", "pass"));
    workspace.write(
        ".kyverno-test/context.yaml",
        "spec: {resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: ops},"
            + " data: {verb: CREATE}}]}");
    assertPasses("context: context.yaml", expect("stray", "fail"));
    assertPasses("", expect("stray", "error"));
  }

  @Test
  void rolesAndNamespaceLabelsDecideWhatMatches() {
    writeRule(
        "match: {any: [{roles: ['lab:intern'], resources: {kinds: [Pod],"
            + " namespaceSelector: {matchLabels: {tier: test}}}}]}, validate: {deny: {}}");
    workspace.write(
        ".kyverno-test/user.yaml", "{roles: ['lab:intern'], userInfo: {username: ada}}");
    String labels = "values: {namespaceSelector: [{name: lab, labels: {tier: test}}]}";
    assertPasses(
        labels + "\nuserinfo: user.yaml", expect("stray", "fail"), expect("owned", "skip"));
    workspace.write(".kyverno-test/user.yaml", "{roles: ['lab:lead']}");
    assertPasses(labels + "\nuserinfo: user.yaml", expect("stray", "skip"));
    assertPasses(labels, expect("stray", "fail"));
  }

  @Test
  void aScaleIsUpdated() {
    writeRule("match: {any: [{resources: {kinds: [Deployment/scale]}}]}, validate: {deny: {}}");
    workspace.write(
        ".kyverno-test/resources.yaml",
        "{apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web}}");
    assertPasses(
        """
        values:
          subresources:
            - subresource: {name: deployments/scale, group: autoscaling, version: v1, kind: Scale}
              parentResource: {group: apps, version: v1, kind: Deployment}
        """,
        expect("web", "fail"));
  }

  @Test
  void anExceptionMakesASkip() {
    workspace.write(
        "exception.yaml",
        """
        apiVersion: kyverno.io/v2
        kind: PolicyException
        metadata: {name: e, namespace: lab}
        spec:
          exceptions: [{policyName: p, ruleNames: [r]}]
          match: {any: [{resources: {kinds: [Pod], namespaces: [lab]}}]}
        """);
    assertThat(
            outcomes(
                "exceptions: [../exception.yaml]",
                expect("stray", "skip"),
                expect("stray", "fail"),
                expect("web", "fail")))
        .containsExactly("passed", "failed", "passed");
  }

  @ParameterizedTest
  @CsvSource({
    "policies.kyverno.io/v1, ValidatingPolicy",
    "admissionregistration.k8s.io/v1, ValidatingAdmissionPolicy"
  })
  void aPolicyInCelHasOneResult(String apiVersion, String kind) {
    workspace.write(
        "policy.yaml",
        """
        apiVersion: %s
        kind: %s
        metadata: {name: p}
        spec:
          matchConstraints:
            resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
          validations: [{expression: 'has(object.metadata.labels)'}]
        """
            .formatted(apiVersion, kind));
    String flag = ", is" + kind + ": true";
    assertPasses(
        "",
        expect("owned", "pass" + flag),
        expect("stray", "fail" + flag),
        expect("door", "skip" + flag));
  }

  @Test
  void aRefusedFeatureIsNoPassAndStopsNoOtherPolicy() throws IOException {
    workspace.write(
        "policy.yaml", policy("p", NEEDS_OWNER) + policy("g", PODS + ", generate: {kind: Secret}"));
    writeTest(
        "checks: [{assert: {status: pass}}]",
        expect("owned", "pass"),
        "{policy: g, rule: r, resources: [owned], result: skip}");
    Path junit = folder.resolve("junit.xml");

    assertThat(run("test", folder.toString(), "--junit", junit.toString())).isEqualTo(1);
    assertThat(output)
        .contains("t/g/r/owned: refused", "generate", "t/checks: refused")
        .contains("1 passed, 0 failed, 0 skipped, 2 refused");
    assertThat(Files.readString(junit)).contains("failures=\"2\"", "type=\"refused\"");
  }

  @Test
  void checkCountsWhatRunsByKindAndReason() {
    workspace.write("other/policy.yaml", policy("p", NEEDS_OWNER));
    workspace.write("g.yaml", policy("g", PODS + ", generate: {kind: Secret}"));
    workspace.write("typo.yaml", policy("typo", PODS));

    assertThat(run("check", folder.toString())).isEqualTo(1);
    assertThat(output.replaceAll(" +", " "))
        .contains("ClusterPolicy 2 1 1\n", "generate 1 Fleetgate creates", "Repeated names: 1.");
    run("check", "--list", folder.toString());
    assertThat(output.replaceAll(" +", " "))
        .contains("refused generate ClusterPolicy g " + folder.resolve("g.yaml"));
    run("check", "-o", "json", folder.toString());
    assertThat(Json.parse(output).at("summary").at("policies").items())
        .extracting(each -> each.at("name").text() + " " + each.at("status").text())
        .containsExactly("g refused", "p runs", "p runs", "typo invalid");
  }

  @Test
  void checkLeavesOutWhatAHiddenTestNamesAsFixtures() {
    workspace.write("sample.yaml", "---\n" + RESOURCES + "---\n" + RESOURCES);
    workspace.write(".chainsaw-test/broken.yaml", "[");
    assertThat(run("check", folder.toString())).isEqualTo(1);

    writeTest("paramResources: [../sample.yaml]", expect("owned", "pass"));
    assertThat(run("check", folder.toString())).isZero();
    assertThat(output.strip()).startsWith("ok\n1 policy in force: 1 Kyverno");
  }
}
