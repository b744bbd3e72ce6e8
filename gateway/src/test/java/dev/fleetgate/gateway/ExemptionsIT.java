package dev.fleetgate.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** k-rail's files, exemptions and tenants, for two real API servers. */
class ExemptionsIT {
  private static final String K_RAIL =
      """
      policy_config: {}
      policies:
        - {name: pod_no_exec, enabled: true}
        - {name: pod_no_host_pid, enabled: true}
        - {name: pod_default_seccomp_policy, enabled: true}
      """;
  private static final String K_RAIL_EXEMPTIONS =
      """
      - {exempt_policies: ['*'], group: '*', namespace: kube-system, resource_name: '*', username: '*'}
      - {exempt_policies: ['pod_no_exec'], group: '*', namespace: test, resource_name: '*', username: '*'}
      - {exempt_policies: ['pod_no_host_pid'], group: '*', namespace: test, resource_name: agent, username: '*'}
      """;
  private static final String NO_TIN =
      """
      apiVersion: templates.gatekeeper.sh/v1
      kind: ConstraintTemplate
      metadata: {name: notin}
      spec:
        crd: {spec: {names: {kind: NoTin}}}
        targets:
          - target: admission.k8s.gatekeeper.sh
            rego: |
              package notin
              violation[{"msg": "no tin"}] { input.review.object.metadata.labels.tier == "tin" }
      ---
      {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: NoTin, metadata: {name: no-tin}}
      """;
  private static final String EXEMPTION =
      "apiVersion: fleetgate.dev/v1\nkind: Exemption\nmetadata: {name: e}\nspec: {reason: a test, %s}\n";

  private final LiveCluster one = LiveCluster.named("one");
  private final LiveCluster two = LiveCluster.named("two");
  private Workspace workspace;
  private InProcessGateway served;
  private Endpoint gateway;

  @BeforeEach
  void configure(@TempDir Path folder) {
    workspace = new Workspace(folder);
    workspace.configure(
        one.configured(workspace, one.api().admin().kubeconfig(), ""),
        two.configured(workspace, two.api().admin().kubeconfig(), ""));
  }

  private void serve() throws IOException {
    served = new InProcessGateway(workspace);
    gateway = served.endpoint();
    one.register(gateway, workspace, "v1beta1", "pods, pods/exec");
    two.register(gateway, workspace, "v1", "pods, pods/exec");
  }

  @AfterEach
  void stop() {
    if (served != null) {
      served.close();
    }
    one.unregister();
    two.unregister();
  }

  private Response createPod(String namespace, String metadata, String spec) {
    String pod =
        "apiVersion: v1\nkind: Pod\nmetadata: {%s}\nspec: {containers: [{name: main, image: main}], %s}";
    return one.api()
        .post("/api/v1/namespaces/" + namespace + "/pods", pod.formatted(metadata, spec));
  }

  private void serveKRail() throws IOException {
    workspace.write("policies/config.yml", K_RAIL);
    workspace.write("policies/exemptions.yml", K_RAIL_EXEMPTIONS);
    one.namespace("test", false);
    serve();
  }

  @Test
  void execIsDeniedExceptWhereItIsExempted() throws IOException {
    serveKRail();
    for (String namespace : List.of("test", "kube-system", "default")) {
      String pod = createPod(namespace, "name: shell", "").orFail().body();
      assertThat(pod.contains("runtime/default"))
          .as("mutated in " + namespace)
          .isEqualTo(!namespace.equals("kube-system"));
      String path = "/api/v1/namespaces/" + namespace + "/pods/shell";
      // Past admission it fails too, since no node runs the Pod.
      assertThat(LiveCluster.outcome(one.api().post(path + "/exec?command=sh&stdout=true", "{}")))
          .contains(
              namespace.equals("default")
                  ? "PodExec shell had violation: No pod exec"
                  : "does not have a host assigned");
      one.api().delete(path).orFail();
    }

    MapValue exec =
        Reviews.request("test", "")
            .with("operation", new StringValue("CONNECT"))
            .with("subResource", new StringValue("exec"))
            .with("kind", new ObjectType("v1", "PodExecOptions").toValue())
            .with(
                "userInfo",
                Json.parse("{\"username\": \"developer\", \"groups\": [\"system:authenticated\"]}"))
            .with(
                "object",
                Json.parse(
                    "{\"apiVersion\": \"v1\", \"kind\": \"PodExecOptions\", \"command\": [\"sh\"]}"));
    for (String route : List.of("mutate", "validate")) {
      Value answer =
          Json.parse(
              gateway
                  .post(
                      "/clusters/one/" + route,
                      Reviews.review(exec)
                          .replace(AdmissionReview.V1, AdmissionReview.V1 + "beta1"),
                      one.credentials())
                  .body());
      assertThat(answer.at("apiVersion").text()).isEqualTo("admission.k8s.io/v1beta1");
      assertThat(Endpoint.verdict(answer.at("response"))).isEqualTo("allowed");
      assertThat(((MapValue) answer.at("response")).keys()).doesNotContain("patch", "patchType");
    }
  }

  @Test
  void aControllersPodsAreKnownByTheControllersName() throws IOException {
    serveKRail();
    String owned =
        "generateName: %s-, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: %s, uid: u, controller: true}]";
    assertThat(
            LiveCluster.outcome(
                createPod("test", owned.formatted("other", "agent-v2"), "hostPID: true")))
        .isEqualTo("allowed");
    assertThat(
            LiveCluster.outcome(
                createPod("test", owned.formatted("agent", "other"), "hostPID: true")))
        .contains("Pod other had violation: No Host PID");
  }

  @Test
  void oneExemptionCoversTwoDialectsForOneTeamInOneClusterUntilItExpires() throws IOException {
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write("policies/no-tin.yaml", NO_TIN);
    List.of(one, two)
        .forEach(
            cluster ->
                List.of("team-a", "team-b")
                    .forEach(namespace -> cluster.guardedNamespace(namespace, "gold")));
    serve();
    String hits = "fleetgate_exemption_hits_total{exemption=\"e\",set=\"all\"}";
    workspace.write(
        "policies/e.yaml",
        EXEMPTION.formatted(
            "policies: [no-tin, tier], clusters: [one], namespaces: [team-a], expires: "
                + Instant.now().plusSeconds(12)));
    await()
        .until(
            () -> gateway.metric(hits) == 0 && one.createPod("team-a", "gold").equals("allowed"));
    await().untilAsserted(() -> assertThat(one.createPod("team-a", "tin")).isEqualTo("allowed"));
    assertThat(one.createPod("team-b", "tin")).contains("no tin", "the tier must be gold");
    assertThat(two.createPod("team-a", "tin")).contains("no tin", "the tier must be gold");
    assertThat(gateway.metric(hits)).isOne();
    await()
        .untilAsserted(
            () -> assertThat(one.auditLog()).contains("gate.fleetgate.dev/exempted", "a test"));

    Value revision = gateway.status().at("config").at("loadedAt");
    await()
        .atMost(Jar.TIMEOUT)
        .untilAsserted(
            () ->
                assertThat(one.createPod("team-a", "tin"))
                    .contains("no tin", "the tier must be gold"));
    assertThat(gateway.status().at("config").at("loadedAt")).isEqualTo(revision);
  }

  @Test
  void aTenantChangesNothingForTheBaselineOrForAnotherTenant() throws IOException {
    workspace.write("policies/no-tin.yaml", NO_TIN);
    workspace.write(
        "a/all.yaml",
        EXEMPTION.formatted("policies: ['*'], namespaces: ['*']")
            + "---\n"
            + Workspace.denyAll("own rule"));
    workspace.write(
        "c/all.yaml",
        "{apiVersion: mutations.gatekeeper.sh/v1, kind: AssignMetadata, metadata: {name: m}, spec: {location: metadata.labels.by, parameters: {assign: {value: tenant}}}}");
    workspace.write(
        "a/config.yaml",
        "{apiVersion: config.gatekeeper.sh/v1alpha1, kind: Config, metadata: {name: config}, spec: {match: [{excludedNamespaces: ['*'], processes: ['*']}]}}");
    workspace.write(
        "b/all.yaml",
        Workspace.policy(
            "own",
            "Deny",
            "validations: [{expression: \"object.metadata.labels.tier != 'lead'\", message: no lead}]"));
    String sets =
        "{name: all, path: policies}, {name: a, path: a, namespaces: [team-a]}, {name: b, path: b, namespaces: [team-b]}, {name: c, path: c, namespaces: [team-a]}";
    Path config = workspace.folder().resolve("fleetgate.yaml");
    workspace.write(
        "fleetgate.yaml", Files.readString(config).replace("{name: all, path: policies}", sets));
    List.of("team-a", "team-b").forEach(namespace -> one.namespace(namespace, false));
    serve();

    assertThat(
            createPod("team-a", "generateName: a-", "")
                .orFail()
                .json()
                .at("/metadata/labels/by")
                .asString())
        .isEqualTo("tenant");
    assertThat(createPod("team-b", "generateName: b-, labels: {tier: gold}", "").orFail().body())
        .doesNotContain("tenant");
    assertThat(one.createPod("team-a", "tin")).endsWith("[no-tin] no tin");
    assertThat(one.createPod("team-b", "lead")).endsWith("no lead");

    workspace.write(
        "fleetgate.yaml",
        Files.readString(config).replace("path: a,", "path: a, mayExempt: [all, b],"));
    await().untilAsserted(() -> assertThat(one.createPod("team-a", "tin")).isEqualTo("allowed"));
    assertThat(one.createPod("team-b", "tin")).endsWith("no tin");
    assertThat(one.createPod("team-b", "lead")).endsWith("no lead");
  }
}
