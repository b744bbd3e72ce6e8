package dev.fleetgate.gateway.registration.nativepolicies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.SteadyWrites;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The gateway runs under the role that {@code register --rbac} gives it. */
class NativePoliciesIT {
  private static final String API = "/apis/admissionregistration.k8s.io/";
  private static final String BY_CLUSTER = "ValidatingAdmissionPolicy 'fleetgate-";
  private static final String ON = "register: true, native: true";
  private static final String OFF = "register: true";
  private static final String EXEMPTION =
      """
      apiVersion: fleetgate.dev/v1
      kind: Exemption
      metadata: {name: node-agent}
      spec: {policies: [pod-security-baseline], kinds: [Pod], names: [node-agent], reason: Reads the node}
      """;
  private static final String MUTATOR =
      """
      ---
      apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: seen}
      spec:
        matchConstraints:
          resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
        reinvocationPolicy: Never
        mutations:
          - patchType: ApplyConfiguration
            applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'seen': 'by-policy'}}}"}
      ---
      apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicyBinding
      metadata: {name: seen}
      spec: {policyName: seen}
      """;

  private final LiveCluster cluster = LiveCluster.named("one");
  @TempDir private Path folder;
  private Workspace workspace;
  private Path config;
  private Path admin;
  private Path gatewayUser;
  private int port;

  @BeforeEach
  void prepare() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    workspace = new Workspace(folder);
    admin = cluster.api().admin().kubeconfig();
    gatewayUser = cluster.api().user("native-gateway").kubeconfig();
  }

  @AfterEach
  void disconnect() {
    register("--remove");
    assertThat(nativeObjects()).isEmpty();
    cluster.unregister();
    await().atMost(Jar.TIMEOUT).until(() -> dryRun(pod("bad", true)).equals("allowed"));
  }

  private void configure(String keys, String more) {
    workspace.write("one.secret", "0123456789abcdef0123456789abcdef");
    config =
        workspace.write(
            "fleetgate.yaml",
            """
            version: 1
            stateDir: kept
            admission: {port: %d}
            admin: {port: 0}
            clusters:
              - {name: one, kubeconfig: %s, auth: {pathSecretFile: one.secret}, %s,
                 webhook: {timeoutSeconds: 10}}
            %s
            """
                .formatted(port, gatewayUser, keys, more));
  }

  private Ran register(Object... options) {
    Object[] all =
        Stream.concat(Stream.of("--cluster", "one", "--kubeconfig", admin), Stream.of(options))
            .toArray();
    return Ran.command("register", config, all).expect(0);
  }

  private void grant() {
    register("--rbac", "--apply", "--subject", "serviceaccount:default/native-gateway");
  }

  private List<String> nativeObjects() {
    return Stream.of(NativeKind.values())
        .map(kind -> API + (kind.isMutating() ? "v1beta1/" : "v1/") + kind.plural())
        .flatMap(path -> Json.parse(cluster.api().get(path).body()).at("items").items().stream())
        .map(object -> object.at("metadata").at("name").text())
        .filter(name -> name.startsWith("fleetgate-"))
        .toList();
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().atMost(Jar.TIMEOUT).untilAsserted(assertion);
  }

  private static void awaitState(Endpoint gateway, String state) {
    awaitState(gateway, state, "in_step");
  }

  private static void awaitState(Endpoint gateway, String state, String ofRegistration) {
    eventually(
        () -> {
          Value status = gateway.status().at("clusters").items().get(0);
          assertThat(status.at("native").at("state").text()).as(status.toString()).isEqualTo(state);
          assertThat(status.at("registration").at("state").text()).isEqualTo(ofRegistration);
        });
  }

  /** It satisfies every starter policy, unless it is privileged. */
  private static String pod(String name, boolean privileged) {
    return """
        {"metadata": {"name": "%s", "labels": {"app.kubernetes.io/name": "web"}},
         "spec": {"containers": [{"name": "web", "image": "registry.example.com/web:1",
           "resources": {"limits": {"cpu": "100m", "memory": "64Mi"}},
           "securityContext": {"privileged": %s}}]}}"""
        .formatted(name, privileged);
  }

  private String dryRun(String pod) {
    return LiveCluster.outcome(
        cluster.api().post("/api/v1/namespaces/default/pods?dryRun=All", pod));
  }

  private String create(String pod) {
    return LiveCluster.outcome(cluster.api().post("/api/v1/namespaces/outage/pods", pod));
  }

  private static String starterSets() {
    Path starters = Path.of("../config/policies").toAbsolutePath().normalize();
    return Stream.of(
            "pod-security-baseline", "allowed-registries", "required-labels", "resource-limits")
        .map(name -> "{name: %s, path: %s}".formatted(name, starters.resolve(name)))
        .toList()
        .toString()
        .replace("]", ", {name: own, path: policies}]");
  }

  @Test
  void theStarterPoliciesOutliveTheGateway() throws IOException {
    workspace.write("policies/own.yaml", EXEMPTION + MUTATOR);
    configure(ON, "audit: {interval: 24h}\npolicySets: " + starterSets());
    grant();
    cluster.namespace("outage", false);
    try (Jar jar = Jar.serve(workspace)) {
      Endpoint gateway = jar.endpoint(workspace);
      awaitState(gateway, "in_step");
      assertReported(gateway);
      assertPrintedAsStored();
      assertAuditedAfterASuspension(gateway);
    }

    assertThat(create(pod("good", false))).isEqualTo("allowed");
    assertThat(create(pod("bad", true))).contains(BY_CLUSTER, "privileged");
    assertThat(create(pod("node-agent", true))).isEqualTo("allowed");
    String configMap = "{\"metadata\": {\"name\": \"a\"}}";
    assertThat(cluster.api().post("/api/v1/namespaces/outage/configmaps", configMap).body())
        .contains("by-policy");
    deleteNamespace();

    register("--suspend", "--with-native");
    eventually(() -> assertThat(dryRun(pod("bad", true))).isEqualTo("allowed"));
    assertThat(register("--resume").out()).contains("native policies resumed: 5");
    assertThat(dryRun(pod("bad", true))).contains(BY_CLUSTER);
  }

  private void assertReported(Endpoint gateway) {
    Value report = Json.parse(gateway.admin("/api/v1/clusters/one/native").body());
    assertThat(report.at("policies").items())
        .hasSize(5)
        .allMatch(policy -> policy.at("enforcedBy").text().equals("cluster"));
    assertThat(gateway.metric("fleetgate_native_state{cluster=\"one\",state=\"in_step\"}")).isOne();
    assertThat(gateway.metric("fleetgate_native_policies{cluster=\"one\",enforced_by=\"cluster\"}"))
        .isEqualTo(5);
    assertThat(Ran.command("doctor", config).expect(0).out())
        .contains("5 of 5 enforced policies", "own:seen/seen survives an outage");
  }

  private void assertPrintedAsStored() {
    String printed = register().out();
    assertThat(printed).contains("native.fleetgate.dev").doesNotContain("gate.fleetgate.dev");
    List<String> policies =
        Stream.of(printed.split("(?m)^---$"))
            .filter(document -> document.contains("\nkind: ValidatingAdmissionPolicy\n"))
            .filter(document -> !document.contains("name: fleetgate-probe"))
            .toList();
    assertThat(policies).hasSize(4);
    for (String policy : policies) {
      String name = policy.replaceFirst("(?s).*?\n  name: (\\S+).*", "$1");
      String path = API + "v1/validatingadmissionpolicies/" + name;
      Value stored = Json.parse(cluster.api().get(path).orFail().body());
      Value applied = Json.parse(cluster.api().apply(path, policy).orFail().body());
      assertThat(applied.at("spec")).isEqualTo(stored.at("spec"));
    }
  }

  /** A change to a policy set makes the gateway read the registration at once. */
  private void assertAuditedAfterASuspension(Endpoint gateway) {
    String audited = "fleetgate_audit_last_timestamp_seconds{cluster=\"one\"}";
    eventually(() -> assertThat(gateway.metric(audited)).isPositive());
    double first = gateway.metric(audited);
    assertThat(register("--suspend").out()).contains("only native policies are enforced");
    assertThat(dryRun(pod("bad", true))).contains(BY_CLUSTER);
    register("--resume");
    workspace.write("policies/own.yaml", "# Read again.\n" + EXEMPTION + MUTATOR);
    eventually(() -> assertThat(gateway.metric(audited)).isGreaterThan(first));
    awaitState(gateway, "in_step");
  }

  /** Does what the namespace controller would, which the test bed does not run. */
  private void deleteNamespace() {
    String namespace = "/api/v1/namespaces/outage";
    cluster.api().delete(namespace).orFail();
    cluster.api().delete(namespace + "/pods").orFail();
    cluster.api().delete(namespace + "/configmaps").orFail();
    String finalized = "{\"metadata\": {\"name\": \"outage\"}, \"spec\": {\"finalizers\": []}}";
    cluster.api().send("PUT", namespace + "/finalize", "application/json", finalized).orFail();
    assertThat(cluster.api().get(namespace).body()).contains("NotFound");
  }

  private void denyPods(String version) {
    String validation =
        "validations: [{expression: \"object.metadata.name != 'bad'\", message: no bad pods %s}]";
    workspace.write(
        "policies/pods.yaml",
        Workspace.onCreate("pods", "pods", validation.formatted(version), ""));
  }

  @Test
  void noBadWriteIsAdmittedWhileNativePoliciesComeChangeAndGo() throws IOException {
    String sets = "policySets: [{name: all, path: policies}]";
    denyPods("v1");
    configure(ON, sets);
    grant();
    configure(OFF, sets);
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      Endpoint gateway = served.endpoint();
      try (SteadyWrites writes = new SteadyWrites(cluster)) {
        configure(ON, sets);
        awaitState(gateway, "in_step");
        assertThat(SteadyWrites.create(cluster, "bad")).contains(BY_CLUSTER, "v1");
        writes.check();

        denyPods("v2");
        eventually(
            () -> assertThat(SteadyWrites.create(cluster, "bad")).contains(BY_CLUSTER, "v2"));
        awaitState(gateway, "in_step");
        writes.check();

        configure(OFF, sets);
        awaitState(gateway, "");
        assertThat(nativeObjects()).isEmpty();
        eventually(
            () -> assertThat(SteadyWrites.create(cluster, "bad")).contains("gate.fleetgate.dev"));

        configure("native: true", sets);
        awaitState(gateway, "drifted", "drifted");
        assertThat(register("--apply").out()).contains("1 of 1 enforced policies survive");
        writes.check();
      }
    }
    SteadyWrites.checkOnce(cluster);
  }
}
