package dev.fleetgate.gateway.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Records;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Policies that read a registry on loopback, in {@code serve} and in each command. */
class RegistryPoliciesTest {
  private static final String ROOT = "runs as root";
  private static final String PRIVATE = "is at a private address";
  private static final String FLEET = "{name: all, path: policies}";

  private final TestRegistry registry = new TestRegistry();
  private Workspace workspace;

  @BeforeEach
  void push(@TempDir Path folder) {
    workspace = new Workspace(folder);
    registry.push("app", "root", "{\"User\": \"0\"}");
    registry.push("app", "user", "{\"User\": \"1000\"}");
    writeCluster("a", "");
    writeCluster("b", "");
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  private void writeCluster(String name, String more) {
    workspace.write(name + ".yaml", Workspace.shop("gold") + "---\n" + pod("root") + more);
  }

  private void configure(String sets, String more) {
    workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: 0}
        admin: {port: 0}
        decisions: {record: all}
        policySets: [%s]
        clusters: [{name: a, snapshot: a.yaml, auth: none}, {name: b, snapshot: b.yaml, auth: none}]
        %s
        """
            .formatted(sets, more));
  }

  private static String policy(String imageRegistry) {
    return """
        apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: no-root}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: user
              match: {any: [{resources: {kinds: [Pod]}}]}
              context: [{name: image, imageRegistry: {%s}}]
              validate:
                message: runs as root
                deny: {conditions: {all: [{key: "{{ image.configData.config.User }}", operator: Equals, value: "0"}]}}
        """
        .formatted(imageRegistry);
  }

  private String naming() {
    return "reference: '" + registry.host() + "/app:{{ request.object.metadata.name }}'";
  }

  private String pod(String tag) {
    return """
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "shop", "name": "%s"},
         "spec": {"containers": [{"name": "main", "image": "%s/app:%1$s"}]}}
        """
        .formatted(tag, registry.host());
  }

  private String verdict(Endpoint gateway, String cluster, String tag) {
    MapValue request = Reviews.request("shop", "gold").with("object", Json.parse(pod(tag)));
    return Endpoint.verdict(gateway.validate(cluster, request));
  }

  private void awaitVerdict(Endpoint gateway, String expected) {
    await()
        .atMost(Jar.TIMEOUT)
        .untilAsserted(() -> assertThat(verdict(gateway, "a", "root")).contains(expected));
  }

  @Test
  void aTenantCannotNameAPrivateHostButTheConfigurationCan() {
    String tenant = "{name: shop, path: policies, namespaces: [shop]}";
    workspace.write("policies/p.yaml", policy(naming()));
    configure(tenant, "");
    try (InProcessGateway gateway = new InProcessGateway(workspace)) {
      Endpoint endpoint = gateway.endpoint();
      assertThat(endpoint.admin("/metrics").body())
          .contains("fleetgate_registry_calls_total{result=\"failed\"} 0");
      assertThat(verdict(endpoint, "a", "user")).startsWith("503").contains(PRIVATE);
      assertThat(registry.calls()).isEmpty();
      assertThat(endpoint.metric("fleetgate_registry_calls_total{result=\"refused\"}"))
          .isEqualTo(1);

      configure(tenant, "registries: {hosts: [{host: '" + registry.host() + "'}]}");
      awaitVerdict(endpoint, ROOT);
      assertThat(verdict(endpoint, "b", "user")).isEqualTo("allowed");
      assertThat(endpoint.metric("fleetgate_image_cache_bytes")).isPositive();
      assertThat(gateway.log()).doesNotContain("next start");
    }
  }

  @Test
  void aPullSecretServesItsOwnClusterAndIsInNoRecord() throws IOException {
    registry.requireToken("team", "hunter2");
    String login = "{\"auths\": {\"%s\": {\"username\": \"team\", \"password\": \"hunter2\"}}}";
    String data =
        Base64.getEncoder().encodeToString(login.formatted(registry.host()).getBytes(UTF_8));
    writeCluster(
        "a",
        "---\n{apiVersion: v1, kind: Secret, metadata: {name: pull, namespace: kyverno}, data: {.dockerconfigjson: %s}}"
            .formatted(data));
    workspace.write(
        "policies/p.yaml", policy(naming() + ", imageRegistryCredentials: {secrets: [pull]}"));
    configure(FLEET, "");
    String log;
    try (InProcessGateway gateway = new InProcessGateway(workspace)) {
      assertThat(verdict(gateway.endpoint(), "a", "root")).contains(ROOT);
      assertThat(verdict(gateway.endpoint(), "a", "user")).isEqualTo("allowed");
      assertThat(verdict(gateway.endpoint(), "b", "user"))
          .startsWith("503")
          .contains("answered 401");
      log = gateway.log();
    }
    assertThat(Records.everything(workspace) + log)
        .contains("imageManifest")
        .doesNotContain("hunter2", data, TestRegistry.basic("team", "hunter2"));
  }

  @Test
  void reviewLogsInWithAPullSecretOfItsInput() {
    registry.requireToken("team", "hunter2");
    workspace.write(
        "policies/p.yaml", policy(naming() + ", imageRegistryCredentials: {secrets: [pull]}"));
    configure(FLEET, "");
    String secret =
        """
        ---
        {apiVersion: v1, kind: Secret, metadata: {name: pull, namespace: kyverno},
         stringData: {.dockerconfigjson: '{"auths": {"%s": {"username": "team", "password": "hunter2"}}}'}}
        """;
    Path input =
        workspace.write("app.yaml", "---\n" + pod("user") + secret.formatted(registry.host()));
    Ran.command("review", workspace.config(), "--cluster=a", "--create-namespace", input).expect(0);
    Path alone = workspace.write("pod.yaml", pod("user"));
    assertThat(Ran.command("review", workspace.config(), "--cluster=a", alone).expect(2).out())
        .contains("answered 401");
  }

  @Test
  void aTrialAndEachCommandReadTheRegistry() {
    registry.requireBasic("gate", "secret");
    workspace.write(
        "config.json",
        "{\"auths\": {\"%s\": {\"username\": \"gate\", \"password\": \"secret\"}}}"
            .formatted(registry.host()));
    String registries = "registries: {dockerConfig: config.json}";
    workspace.write("policies/p.yaml", Workspace.TIER_POLICY.replace("guarded", "unused"));
    configure("{name: all, path: policies, rollout: {stages: [{trial: 24h}]}}", registries);
    try (InProcessGateway gateway = new InProcessGateway(workspace)) {
      Endpoint endpoint = gateway.endpoint();
      awaitMetric(endpoint, "fleetgate_rollout_state{set=\"all\",state=\"complete\"}");
      workspace.write("policies/p.yaml", policy(naming()));
      await()
          .atMost(Jar.TIMEOUT)
          .ignoreExceptions()
          .untilAsserted(
              () -> {
                assertThat(verdict(endpoint, "a", "root")).isEqualTo("allowed");
                assertThat(Ran.command("rollout", workspace.config(), "--policy-set", "all").out())
                    .contains(ROOT);
              });
    }

    configure(FLEET, registries);
    registry.push("app", "fresh", "{\"User\": \"0\"}");
    Path pod = workspace.write("pod.yaml", pod("fresh"));
    assertThat(Ran.command("review", workspace.config(), "--cluster", "a", pod).expect(1).out())
        .contains(ROOT);
    assertThat(Ran.command("replay", workspace.config(), "--live").out()).contains(ROOT);
    registry.forgetCalls();
    assertThat(Ran.command("audit", workspace.config()).expect(1).out()).contains(ROOT);
    assertThat(registry.calls()).filteredOn(call -> call.method().equals("GET")).hasSize(2);
  }

  @Test
  void checkAndDoctorTryTheFilesAndHelpers() {
    workspace.write("policies/p.yaml", policy(naming()));
    workspace.write("config.json", "{\"credHelpers\": {\"a.test\": \"a\", \"b.test\": \"b\"}}");
    workspace.write("login", "hunter2");
    configure(
        FLEET,
        """
        registries:
          dockerConfig: config.json
          credentialHelpers: [./docker-credential-a]
          proxy: {url: "http://proxy.test", credentialsFile: login}
          hosts: [{host: a.test, caFile: login.pem}]
        sigstore: {trustedRoot: config.json}
        externalData: {clientCertificate: {certFile: client.crt, keyFile: client.key}}
        """);
    String[] problems = {
      "docker-credential-a is not installed",
      "helper \"b\", which registries.credentialHelpers does not allow",
      "login does not hold USER:PASSWORD",
      "login.pem cannot be read",
      "config.json: the trusted root's mediaType is not",
      "externalData: cannot read the gateway's client certificate"
    };
    Ran checked = Ran.command("check", workspace.config()).expect(0);
    assertThat(checked.out()).contains(problems).doesNotContain("hunter2");
    assertThat(Ran.command("doctor", workspace.config()).expect(1).out()).contains(problems);

    workspace.write("config.json", "{\"auths\": {}}");
    configure(FLEET, "registries: {dockerConfig: config.json}");
    Ran.command("doctor", workspace.config()).expect(0);
  }

  private static void awaitMetric(Endpoint gateway, String series) {
    await().atMost(Jar.TIMEOUT).ignoreExceptions().until(() -> gateway.metric(series) == 1);
  }
}
