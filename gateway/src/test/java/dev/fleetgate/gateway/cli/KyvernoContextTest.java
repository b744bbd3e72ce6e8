package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A policy that reads a custom resource, in the commands that need no API server. */
class KyvernoContextTest {
  private static final String POLICY =
      """
      apiVersion: kyverno.io/v1
      kind: ClusterPolicy
      metadata: {name: flock}
      spec:
        validationFailureAction: Enforce
        rules:
          - name: counted
            match: {resources: {kinds: [Pod], names: ['*']}}
            context:
              - name: geese
                apiCall: {urlPath: "/apis/x.io/v1/namespaces/{{ request.namespace }}/geese", jmesPath: length(items)}
            validate:
              message: "{{ geese }} in the flock"
              deny: {conditions: {all: [{key: "{{ geese }}", operator: LessThan, value: 2}]}}
      """;
  private static final String STATE =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: geese.x.io}
      spec: {group: x.io, scope: Namespaced, names: {kind: Goose, plural: geese}, versions: [{name: v1}]}
      ---
      {apiVersion: x.io/v1, kind: Goose, metadata: {name: a, namespace: shop}}
      ---
      {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
      ---
      """;
  private static final String POD =
      "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}}\n";

  @TempDir private Path folder;
  private Workspace workspace;
  private Path config;

  @BeforeEach
  void prepare() {
    workspace = new Workspace(folder);
    workspace.write("policies/flock.yaml", POLICY);
    workspace.write("state.yaml", STATE + POD);
    workspace.write("pod.yaml", POD);
    config = workspace.configure("{name: one, snapshot: state.yaml, auth: none}");
  }

  @Test
  void anAuditReadsTheSnapshot() {
    assertThat(Ran.command("audit", config).expect(1).out()).contains("1 in the flock");
  }

  @Test
  void theRoleCoversJustThatResource() {
    String role =
        Ran.command("register", config, "--cluster", "one", "--rbac", "--output", "json")
            .expect(0)
            .out();
    assertThat(
            Json.parse(role).at("items").items().stream()
                .flatMap(item -> item.at("rules").items().stream()))
        .map(Json::text)
        .filteredOn(rule -> rule.contains("x.io") || rule.contains("rolebindings"))
        .containsExactly(
            "{\"apiGroups\":[\"x.io\"],\"resources\":[\"geese\"],\"verbs\":[\"list\",\"watch\"]}");
  }

  @Test
  void aSuiteReadsItsInventory() {
    Path suite =
        workspace.write(
            "suite.yaml",
            """
            apiVersion: test.gatekeeper.sh/v1alpha1
            kind: Suite
            tests:
              - name: flock
                template: policies
                cases:
                  - {name: small, object: pod.yaml, inventory: [state.yaml], assertions: [{violations: 1, message: 1 in the flock}]}
            """);
    StringWriter out = new StringWriter();
    PrintWriter both = new PrintWriter(out, true);
    assertThat(Main.run(both, both, "test", suite.toString())).as(out::toString).isZero();
  }
}
