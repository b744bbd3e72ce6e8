package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.Constraints;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckSummaryTest {
  private static final String KYVERNO =
      """
      apiVersion: kyverno.io/v1
      kind: ClusterPolicy
      metadata: {name: labels}
      spec:
        validationFailureAction: Enforce
        rules:
          - {name: a, match: {any: [{resources: {kinds: [Pod]}}]}, validate: {pattern: {metadata: {labels: {a: "?*"}}}}}
          - {name: b, match: {any: [{resources: {kinds: [Pod]}}]}, validate: {pattern: {metadata: {labels: {b: "?*"}}}}}
      """;

  @TempDir private Path folder;

  private List<String> check(String... arguments) {
    return Ran.arguments(
            Stream.concat(Stream.of("check"), Stream.of(arguments)).toArray(String[]::new))
        .expect(0)
        .out()
        .lines()
        .toList();
  }

  private Path write(String name, String content) {
    return new Workspace(folder).write(name, content);
  }

  @Test
  void countsPoliciesAsTheyWereWrittenByDialect() {
    write(
        "a.yaml",
        Ran.policy("a", "pods", "") + Ran.policy("b", "pods", "").replace("Deny", "Warn"));
    write("b.yaml", Constraints.rego("Never", "msg := \"no\"", ""));
    write("c.yaml", KYVERNO);
    assertThat(check(folder.toString()))
        .endsWith(
            "4 policies in force: 1 Gatekeeper, 2 Kubernetes, 1 Kyverno; 1 only warns or records");
  }

  @Test
  void saysThatALibraryEnforcesNothingAndGroupsItsWarnings() {
    for (int i = 0; i < 6; i++) {
      write(i + ".yaml", Ran.policy("p" + i, "pods", "").replaceFirst("(?s)\n---\n.*", "\n"));
    }
    write("notes.txt", "");
    List<String> lines = check(folder.toString());
    assertThat(lines).hasSize(5).contains("ok, 7 warnings");
    assertThat(lines.get(0)).contains("0.yaml:2", "\"p0\" has no binding", "and 5 more like it");
    assertThat(lines.get(4)).startsWith("0 policies in force, so nothing is enforced");
    assertThat(check("--all-warnings", folder.toString())).hasSize(9);
    Value json = Json.parse(String.join("", check("-o", "json", folder.toString())));
    assertThat(json.at("problems").items()).hasSize(7);
  }

  @Test
  void countsAPolicyOnceForAllClustersAndHeedsModes() {
    write("policies/a.yaml", Ran.policy("a", "pods", ""));
    write("state.yaml", Workspace.shop("gold"));
    Path config =
        write(
            "fleetgate.yaml",
            """
            version: 1
            policySets: [{name: all, path: policies, mode: shadow, clusterSelector: {matchLabels: {env: prod}}}]
            clusters:
              - {name: a, snapshot: state.yaml, auth: none, labels: {env: prod}}
              - {name: b, snapshot: state.yaml, auth: none, labels: {env: prod}}
              - {name: c, snapshot: state.yaml, auth: none}
            """);
    assertThat(check("--config", config.toString()))
        .endsWith(
            "1 policy in force: 1 Kubernetes; nothing is enforced, as each only warns or records; none is in force in c");
  }

  @Test
  void anObservedClusterEnforcesNothing() {
    write("policies/a.yaml", Ran.policy("a", "pods", ""));
    write("state.yaml", Workspace.shop("gold"));
    String observed =
        """
        version: 1
        policySets: [{name: all, path: policies}]
        clusters:
          - {name: a, snapshot: state.yaml, auth: none, observe: true}
        """;
    assertThat(check("--config", write("one.yaml", observed).toString()))
        .endsWith(
            "1 policy in force: 1 Kubernetes; nothing is enforced, as each only warns or records");
    String both = observed + "  - {name: b, snapshot: state.yaml, auth: none}\n";
    assertThat(check("--config", write("two.yaml", both).toString()))
        .endsWith("1 policy in force: 1 Kubernetes");
  }
}
