package dev.fleetgate.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.ControllerManager;
import dev.fleetgate.registry.testbed.Response;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Exempt workloads and their claimants, with a real API server and kube-controller-manager. */
@SuppressWarnings("NullAway.Init") // JUnit sets the fields.
class WorkloadExemptionsIT {
  private static final String CONTACT =
      "Policy set \"all\": owner: Ann's team; help: https://example.com/help";
  private static final String POLICIES =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: plain}
      spec:
        matchConstraints:
          resourceRules:
            - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods, pods/ephemeralcontainers, persistentvolumeclaims]}
        validations:
          - expression: object.kind == 'Pod' && !object.spec.?hostPID.orValue(false)
            messageExpression: "'no such ' + string(object.kind)"
      ---
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: plain}
      spec: {policyName: plain, validationActions: [Deny]}
      ---
      apiVersion: fleetgate.dev/v1
      kind: Exemption
      metadata: {name: agents}
      spec:
        policies: [plain]
        namespaces: [watched, native]
        kinds: [DaemonSet, Deployment, CronJob, StatefulSet, ReplicationController]
        names: [daemon, web, cron, db, old]
        reason: a test
      ---
      apiVersion: fleetgate.dev/v1
      kind: Exemption
      metadata: {name: by-glob}
      spec: {policies: [plain], namespaces: [native], names: [proxy*], reason: a test}
      """;
  private static final String POD_SPEC =
      "{hostPID: true, restartPolicy: %s, tolerations: [{operator: Exists}], containers: [{name: main, image: %s}]}";

  @TempDir private Path folder;
  private ControlPlane api;
  private Workspace workspace;
  private String namespace;
  private int port;

  @Test
  void anExemptionCoversWhatControllersMakeAndNoClaimant() throws Exception {
    workspace = new Workspace(folder);
    workspace.write("policies/all.yaml", POLICIES);
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    // The controllers would act on the objects of other tests in a shared cluster.
    try (ControlPlane own = ControlPlane.start()) {
      api = own;
      api.post("/api/v1/nodes", "metadata: {name: a}").orFail();
      withServiceAccounts();
      withOneUserAndNativePolicies();
    }
  }

  private void withServiceAccounts() throws IOException {
    connect("register: true");
    try (InProcessGateway gateway = new InProcessGateway(workspace);
        ControllerManager unused = new ControllerManager(api)) {
      awaitInStep(gateway, "registration");
      deployIn("watched");
      refuseClaimants();
      update();
      replacePodsDuringARolloutAndARollback();
      audit();
    }
    Ran.command("replay", workspace.config()).expect(0);
  }

  private void withOneUserAndNativePolicies() throws IOException {
    connect("register: true, native: true");
    try (ControllerManager unused = ControllerManager.asOneUser(api)) {
      try (InProcessGateway gateway = new InProcessGateway(workspace)) {
        awaitInStep(gateway, "native");
        deployIn("native");
        refuseClaimants();
        update();
        assertThat(Ran.command("register", workspace.config(), "--cluster", "one").expect(0).err())
            .contains("that refer to an exempt workload");
      }
      surviveAnOutage();
    }
  }

  /** The gateway gets just the permissions that it derives. */
  private void connect(String keys) {
    workspace.write("one.secret", "0123456789abcdef0123456789abcdef");
    workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: %d}
        admin: {port: 0}
        decisions: {record: all}
        policySets: [{name: all, path: policies, owner: "Ann's team", helpUrl: "https://example.com/help"}]
        clusters: [{name: one, kubeconfig: %s, auth: {pathSecretFile: one.secret}, %s, webhook: {timeoutSeconds: 10}}]
        """
            .formatted(port, api.user("gateway").kubeconfig(), keys));
    Object[] options = {
      "--cluster",
      "one",
      "--kubeconfig",
      api.admin().kubeconfig(),
      "--rbac",
      "--with-audit",
      "--apply",
      "--subject",
      "serviceaccount:default/gateway"
    };
    Ran.command("register", workspace.config(), options).expect(0);
  }

  private void awaitInStep(InProcessGateway gateway, String part) {
    Endpoint endpoint = gateway.endpoint();
    eventually(
        () -> {
          Value status = endpoint.status().at("clusters").items().get(0);
          assertThat(status.at(part).at("state").text()).as(status.toString()).isEqualTo("in_step");
          String pod = "metadata: {name: a}\nspec: " + POD_SPEC.formatted("Never", "a");
          assertThat(
                  LiveCluster.outcome(api.post("/api/v1/namespaces/default/pods?dryRun=All", pod)))
              .endsWith(
                  part.equals("native") ? "no such Pod | " + CONTACT : "no such Pod\n" + CONTACT);
        });
  }

  private void deployIn(String name) {
    namespace = name;
    api.post("/api/v1/namespaces", "metadata: {name: " + name + "}").orFail();
    create("daemonsets", "daemon", "", selecting("daemon", "a"));
    create("deployments", "web", "", selecting("web", "a"));
    create("replicationcontrollers", "old", "", template("old", "Always", "a"));
    String volume =
        "{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}";
    create(
        "statefulsets",
        "db",
        "",
        selecting("db", "a") + ", volumeClaimTemplates: [" + volume + "]");
    create(
        "cronjobs",
        "cron",
        "",
        "schedule: '* * * * *', concurrencyPolicy: Forbid, jobTemplate: {spec: {"
            + template("cron", "Never", "a")
            + "}}");
    // The controller makes up for a missed run at once.
    Instant earlier = Instant.now().minusSeconds(90).truncatedTo(ChronoUnit.SECONDS);
    api.mergePatch(
            path("cronjobs") + "/cron/status",
            "{\"status\": {\"lastScheduleTime\": \"" + earlier + "\"}}")
        .orFail();

    eventually(
        () -> assertThat(apps()).containsExactlyInAnyOrder("daemon", "web", "old", "db", "cron"));
    assertThat(list("persistentvolumeclaims"))
        .map(StoredObjects::name)
        .containsExactly("data-db-0");
    assertThat(refusals()).as("no Pod needed a second attempt").isEmpty();
  }

  private void refuseClaimants() {
    for (Value pod : list("pods")) {
      MapValue metadata =
          ((MapValue) pod.at("metadata"))
              .without("resourceVersion")
              .without("uid")
              .without("managedFields");
      Value copy =
          ((MapValue) pod)
              .with(
                  "metadata",
                  metadata.with("name", new StringValue(StoredObjects.name(pod) + "0")));
      assertDenied(api.post(path("pods"), Json.text(copy)));
    }
    create("daemonsets", "daemon-mine", "", selecting("mine", "a"));
    String labels = "{app: web, pod-template-hash: mine}";
    create(
        "replicasets",
        "web-mine",
        "labels: " + labels + ", " + ownedBy("deployments", "web"),
        "selector: {matchLabels: %1$s}, template: {metadata: {labels: %1$s}, spec: %2$s}"
            .formatted(labels, POD_SPEC.formatted("Always", "mine")));
    String job = "cron-" + (Instant.now().getEpochSecond() / 60 + 1);
    create("jobs", job, ownedBy("cronjobs", "cron"), template("mine", "Never", "mine"));

    eventually(() -> assertThat(refusals()).contains("daemon-mine", "web-mine", job));
    assertThat(apps()).hasSize(5);
    api.delete(path("jobs") + "/" + job).orFail();
    api.delete(path("replicasets") + "/web-mine").orFail();
  }

  private void update() {
    for (Value pod : list("pods")) {
      String path = path("pods") + "/" + StoredObjects.name(pod);
      api.mergePatch(path, "{\"metadata\": {\"labels\": {\"team\": \"a\"}}}").orFail();
      assertDenied(
          api.mergePatch(
              path, "{\"spec\": {\"containers\": [{\"name\": \"main\", \"image\": \"b\"}]}}"));
      assertDenied(
          api.mergePatch(
              path + "/ephemeralcontainers",
              "{\"spec\": {\"ephemeralContainers\": [{\"name\": \"sh\", \"image\": \"sh\"}]}}"));
    }
  }

  /** No Pod becomes ready, so the rollout and the rollback last. */
  private void replacePodsDuringARolloutAndARollback() {
    String first = podsOf("web").get(0);
    setImage("a:2", "2");
    eventually(() -> assertThat(podsOf("web")).hasSize(2));
    String second =
        podsOf("web").stream().filter(pod -> !pod.equals(first)).findAny().orElseThrow();
    replace(first);
    setImage("a", "3");
    replace(second);
    assertThat(refusals()).allMatch(name -> name.endsWith("-mine") || name.startsWith("cron-"));
  }

  private void setImage(String image, String revision) {
    String path = path("deployments") + "/web";
    api.mergePatch(
            path,
            """
            {"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "%s", "imagePullPolicy": "Always"}]}}}}"""
                .formatted(image))
        .orFail();
    eventually(() -> assertThat(api.get(path).body()).contains("/revision\":\"" + revision));
  }

  private void replace(String pod) {
    api.delete(path("pods") + "/" + pod).orFail();
    eventually(() -> assertThat(podsOf("web")).hasSize(2).doesNotContain(pod));
  }

  /** There are six Pods and a volume. */
  private void audit() {
    assertThat(Ran.command("audit", workspace.config(), "--output", "json").expect(0).out())
        .contains("\"totalViolations\": 0", "\"exempted\": 7");
  }

  private void surviveAnOutage() {
    String daemon = podsOf("daemon").get(0);
    api.delete(path("pods") + "/" + daemon + "?gracePeriodSeconds=0").orFail();
    eventually(() -> assertThat(podsOf("daemon")).hasSize(1).doesNotContain(daemon));
    api.post(
            path("pods") + "?dryRun=All",
            "metadata: {name: a}\nspec: {containers: [{name: a, image: a}]}")
        .orFail();

    create("deployments", "proxy", "", selecting("proxy", "a"));
    eventually(() -> assertThat(podsOf("proxy")).hasSize(1));

    create("replicasets", "web-late", "", selecting("late", "mine"));
    eventually(
        () ->
            assertThat(api.get(path("replicasets") + "/web-late").body())
                .contains("failed calling webhook", "owners.fleetgate.dev"));
    assertThat(podsOf("late")).isEmpty();
  }

  private static void assertDenied(Response response) {
    assertThat(LiveCluster.outcome(response)).contains("no such Pod").endsWith(CONTACT);
  }

  private void create(String plural, String name, String metadata, String spec) {
    api.post(path(plural), "metadata: {name: %s, %s}\nspec: {%s}".formatted(name, metadata, spec))
        .orFail();
  }

  private static String selecting(String app, String image) {
    return "selector: {matchLabels: {app: " + app + "}}, " + template(app, "Always", image);
  }

  private static String template(String app, String restart, String image) {
    return "template: {metadata: {labels: {app: %s}}, spec: %s}"
        .formatted(app, POD_SPEC.formatted(restart, image));
  }

  private String ownedBy(String plural, String name) {
    Value owner = Json.parse(api.get(path(plural) + "/" + name).body());
    return "ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}]"
        .formatted(
            owner.at("apiVersion").text(),
            owner.at("kind").text(),
            name,
            owner.at("metadata").at("uid").text());
  }

  /** The workloads whose controllers were denied an object. */
  private List<String> refusals() {
    return list("events").stream()
        .filter(event -> event.at("message").text().contains("no such "))
        .map(event -> event.at("involvedObject").at("name").text())
        .toList();
  }

  private List<String> apps() {
    return list("pods").stream().map(pod -> StoredObjects.labels(pod).at("app").text()).toList();
  }

  private List<String> podsOf(String app) {
    return list("pods?labelSelector=app%3D" + app).stream().map(StoredObjects::name).toList();
  }

  private List<Value> list(String plural) {
    return Json.parse(api.get(path(plural)).orFail().body()).at("items").items();
  }

  private String path(String plural) {
    String group =
        plural.endsWith("jobs")
            ? "/apis/batch/v1"
            : plural.matches(".*sets|deployments") ? "/apis/apps/v1" : "/api/v1";
    return group + "/namespaces/" + namespace + "/" + plural;
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().atMost(Jar.TIMEOUT).pollInterval(Duration.ofMillis(250)).untilAsserted(assertion);
  }
}
