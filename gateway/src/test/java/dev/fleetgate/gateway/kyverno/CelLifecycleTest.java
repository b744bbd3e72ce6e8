package dev.fleetgate.gateway.kyverno;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Records;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Takes Kyverno's CEL policies, and random text, through records and replay. */
class CelLifecycleTest {
  private static final String POLICIES =
      """
      apiVersion: kyverno.io/v2
      kind: GlobalContextEntry
      metadata: {name: settings}
      spec:
        kubernetesResource: {version: v1, resource: configmaps, namespace: shop}
        projections: [{name: tiers, jmesPath: '[].data.allowed'}]
      ---
      apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: tiers}
      spec:
        matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
        validations:
          - expression: object.metadata.labels.tier in globalContext.Get('settings', 'tiers')
            messageExpression: "'see ' + globalContext.Get('settings', '')[0].metadata.name"
      ---
      apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: token}
      spec:
        matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods, secrets]}]}
        mutations:
          - patchType: JSONPatch
            jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/stringData', value: {'key': random('[a-z]{24}')}}]"}
      """;

  private final Workspace workspace;
  private final Path config;

  CelLifecycleTest(@TempDir Path folder) {
    workspace = new Workspace(folder);
    workspace.write("policy.yaml", POLICIES);
    workspace.write(
        "one.yaml",
        """
        {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: tiers, namespace: shop}, data: {allowed: gold}}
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
  void aReplayHasTheGlobalContextAndTheRandomText() throws Exception {
    MapValue pod = Reviews.request("shop", "gold");
    try (Gateway running = Gateway.start(config)) {
      Endpoint gateway = Endpoint.of(running);
      assertThat(gateway.verdict("one", "shop", "gold")).isEqualTo("allowed");
      assertThat(gateway.verdict("one", "shop", "tin")).contains("Policy tiers failed: see tiers");
      assertThat(randomText(gateway, pod)).isNotEqualTo(randomText(gateway, pod));
    }
    assertThat(replay(POLICIES))
        .contains(
            "4 replayed: 0 newly denied, 0 newly allowed, 0 mutated differently, 0 undetermined");
    assertThat(replay(POLICIES.replace("labels.tier in", "labels.tier == 'tin' || 'x' in")))
        .contains("1 newly denied, 1 newly allowed");
  }

  @Test
  void noRecordGivesAwayRandomTextInASecret() throws Exception {
    MapValue secret =
        Reviews.request("shop", "")
            .with("kind", ObjectType.SECRET.toValue())
            .with("resource", new ApiResource("", "v1", "secrets").toValue())
            .with("object", Json.parse("{\"metadata\": {\"name\": \"db\"}}"));
    String password;
    try (Gateway running = Gateway.start(config)) {
      password = randomText(Endpoint.of(running), secret);
    }
    assertThat(password).matches("[a-z]{24}");
    assertThat(Records.everything(workspace)).doesNotContain(password);
    List<DecisionRecord> records = Records.in(workspace);
    assertThat(records.get(0).text("randomSeed")).isEqualTo("withheld");
    assertThat(records.get(0).is("redacted")).isTrue();
    assertThat(replay(POLICIES)).contains("the seed of its random text is withheld");
  }

  private static String randomText(Endpoint gateway, MapValue request) {
    Value answer = Json.parse(gateway.post("/clusters/one/mutate", Reviews.review(request)).body());
    byte[] patch = Base64.getDecoder().decode(answer.at("response").at("patch").text());
    return Json.parse(new String(patch, UTF_8)).items().get(0).at("value").at("key").text();
  }

  private String replay(String policies) {
    Path candidate = workspace.write("candidate.yaml", policies);
    return Ran.command("replay", config, "--policy-set", "all=" + candidate).out();
  }
}
