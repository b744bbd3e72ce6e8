package dev.fleetgate.gateway.kyverno;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Records;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Takes a ClusterPolicy through audits, explanations, records and replay. */
class ClassicLifecycleTest {
  private static final String POLICY =
      """
      apiVersion: kyverno.io/v1
      kind: ClusterPolicy
      metadata: {name: tiers}
      spec:
        validationFailureAction: Enforce
        rules:
          - name: known
            match: {any: [{resources: {kinds: [Pod]}}]}
            context: [{name: tiers, configMap: {name: tiers, namespace: shop}}]
            validate:
              message: the tier must be {{ tiers.data.allowed }}
              pattern: {metadata: {labels: {tier: '{{ tiers.data.allowed }}'}}}
          - name: unquoted
            match: {any: [{resources: {kinds: [Secret]}}]}
            validate: {message: 'it holds {{ request.object.stringData.key }}', deny: {}}
      """;

  private final Workspace workspace;
  private final Path config;

  ClassicLifecycleTest(@TempDir Path folder) {
    workspace = new Workspace(folder);
    workspace.write("policy.yaml", POLICY);
    workspace.write(
        "one.yaml",
        """
        {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: tiers, namespace: shop}, data: {allowed: gold}}
        ---
        {apiVersion: v1, kind: Pod, metadata: {name: old, namespace: shop, labels: {tier: tin}}}
        ---
        {apiVersion: v1, kind: Pod, metadata: {name: fine, namespace: shop, labels: {tier: gold}}}
        """);
    config =
        workspace.write(
            "fleetgate.yaml",
            """
            version: 1
            stateDir: kept
            admission: {port: 0}
            admin: {port: 0}
            decisions: {record: all}
            policySets: [{name: all, path: policy.yaml}]
            clusters: [{name: one, snapshot: one.yaml, auth: none}]
            """);
  }

  @Test
  void anAuditNamesTheRule() {
    assertThat(Ran.command("audit", config).expect(1).out())
        .contains(
            "tiers/known",
            "the tier must be gold. rule known failed at path /metadata/labels/tier/")
        .doesNotContain("fine");
  }

  @Test
  void anExplanationNamesTheLineAndTheFact() {
    Path pod =
        workspace.write(
            "pod.yaml",
            "{apiVersion: v1, kind: Pod, metadata: {name: new, namespace: shop, labels: {tier: tin}}}");
    assertThat(Ran.command("review", config, "--cluster", "one", "--explain", pod).expect(1).out())
        .contains(
            "deny: tiers/known",
            "policy.yaml:12: deny: validation error",
            "ConfigMap",
            "not matched: tiers/autogen-known");
  }

  @Test
  void recordsHoldNoSecretAndAreReplayed() throws Exception {
    MapValue secret =
        Reviews.request("shop", "")
            .with("kind", ObjectType.SECRET.toValue())
            .with("resource", new ApiResource("", "v1", "secrets").toValue())
            .with("object", Json.parse("{\"stringData\": {\"key\": \"sesame\"}}"));
    try (Gateway running = Gateway.start(config)) {
      Endpoint gateway = Endpoint.of(running);
      assertThat(gateway.verdict("one", "shop", "gold")).isEqualTo("allowed");
      assertThat(gateway.verdict("one", "shop", "tin"))
          .startsWith("400")
          .contains("tiers:\n  known:");
      assertThat(Endpoint.verdict(gateway.validate("one", secret))).contains("it holds sesame");
    }
    assertThat(Records.in(workspace)).hasSize(3);
    assertThat(Records.everything(workspace)).doesNotContain("sesame");
    Path looser = workspace.write("looser.yaml", POLICY.replace("tier: '{{", "tier: 'tin | {{"));
    assertThat(Ran.command("replay", config, "--policy-set", "all=" + looser).out())
        .contains("0 newly denied, 1 newly allowed");
  }
}
