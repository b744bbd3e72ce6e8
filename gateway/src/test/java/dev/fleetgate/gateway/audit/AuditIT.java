package dev.fleetgate.gateway.audit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.facts.RateLimitedClient;
import dev.fleetgate.gateway.facts.StateSources;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.testing.Constraints;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.ClusterApi;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.live.Connector;
import dev.fleetgate.registry.pin.Pin;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Rule;
import dev.fleetgate.registry.testbed.User;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Audits of an API server of its own, which logs every list and forgets history fast. */
class AuditIT {
  private static final String PRIORITY =
      Constraints.rego(
              "Priority",
              "not input.review.object.spec.priorityClassName; msg := \"no priority class\"",
              "match: {kinds: [{apiGroups: [''], kinds: [Pod]}], namespaceSelector: {matchLabels: {guarded: 'true'}}}")
          + """
          ---
          apiVersion: config.gatekeeper.sh/v1alpha1
          kind: Config
          metadata: {name: config, namespace: gatekeeper-system}
          spec:
            match:
              - {processes: [audit], excludedNamespaces: [kube-*]}
              - {processes: [webhook], excludedNamespaces: [labelled]}
          """;
  private static final int CONFIG_MAPS = 520;
  private static final String FAST = "audit: {requestsPerSecond: 500}";

  @TempDir private static Path logs;
  private static LiveCluster cluster;
  private static ControlPlane api;
  @TempDir private Path folder;
  private Workspace workspace;

  @BeforeAll
  static void startCluster() {
    Path policy =
        new Workspace(logs)
            .write(
                "audit.yaml",
                "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata, userGroups: ['system:serviceaccounts']}]");
    api =
        ControlPlane.start(
            "--audit-policy-file=" + policy,
            "--audit-log-path=" + logs.resolve("audit.log"),
            "--etcd-compaction-interval=1s",
            "--watch-cache=false");
    cluster = new LiveCluster("live", api);
    Map.of("labelled", true, "plain", false, "kube-extra", true).forEach(AuditIT::namespaceWithPod);
    IntStream.range(0, CONFIG_MAPS)
        .parallel()
        .forEach(
            i ->
                api.post(
                        "/api/v1/namespaces/plain/configmaps",
                        "{\"metadata\": {\"name\": \"c%d\"}}".formatted(i))
                    .orFail());
  }

  @AfterAll
  static void stopCluster() {
    api.close();
  }

  @BeforeEach
  void writePolicy() {
    workspace = new Workspace(folder);
    workspace.write("policies/policy.yaml", PRIORITY);
  }

  private static void namespaceWithPod(String namespace, boolean guarded) {
    cluster.namespace(namespace, guarded);
    api.post("/api/v1/namespaces/" + namespace + "/pods", Reviews.pod("web", "tin")).orFail();
  }

  /** Leaves its Pod behind, as a list that was under way still shows it. */
  private static void removeNamespace(String name) {
    api.delete("/api/v1/namespaces/" + name).orFail();
    api.send(
            "PUT",
            "/api/v1/namespaces/" + name + "/finalize",
            "application/json",
            "{\"metadata\": {\"name\": \"%s\"}}".formatted(name))
        .orFail();
    await().until(() -> api.get("/api/v1/namespaces/" + name).status() == 404);
  }

  private void configure(User user, String more) throws IOException {
    Files.writeString(
        workspace.configure(
            "{name: live, auth: none, kubeconfig: %s}".formatted(user.kubeconfig())),
        more,
        StandardOpenOption.APPEND);
  }

  private Value audit(User user, int status) throws IOException {
    configure(user, FAST);
    return resultIn(Ran.command("audit", workspace.config(), "-o=json").expect(status).out());
  }

  /** Only the jar's standard error has the log too. */
  private Value auditWithoutALogLine(User user) throws IOException {
    configure(user, FAST);
    try (Jar jar = new Jar(folder, "audit", "--config", "fleetgate.yaml", "--output", "json")) {
      assertThat(jar.exitStatus()).as(jar.out() + jar.err()).isOne();
      assertThat(jar.err()).isEmpty();
      return resultIn(jar.out());
    }
  }

  private static Value resultIn(String output) {
    return Json.parse(output).at("clusters").items().get(0);
  }

  private static List<String> column(Value list, String key) {
    return list.items().stream().map(item -> item.at(key).text()).toList();
  }

  private static List<String> listedBy(User user) throws IOException {
    return Files.readAllLines(logs.resolve("audit.log")).stream()
        .map(Json::parse)
        .filter(event -> event.at("user").at("username").text().endsWith(":" + user.name()))
        .filter(
            event ->
                event.at("stage").text().equals("ResponseComplete")
                    && event.at("verb").text().equals("list"))
        .map(event -> event.at("objectRef").at("resource").text())
        .toList();
  }

  private static User reader(String name) {
    return api.user(name, Rule.allow("*", "*", "get", "list", "watch"));
  }

  @Test
  void aPodPolicyReportsLabelledNamespacesAndListsNothingElse() throws IOException {
    namespaceWithPod("deleted", true);
    removeNamespace("deleted");
    User user = reader("pods-only");
    Value result = audit(user, 1);
    assertThat(column(result.at("violations"), "namespace")).containsExactly("labelled");
    assertThat(result.at("orphans")).isNotEqualTo(new IntValue(0));
    assertThat(listedBy(user)).containsOnly("namespaces", "pods").containsOnlyOnce("pods");
  }

  @Test
  void aMatchOfEverythingGetsPastWhatCannotBeListedAndPastABrokenApi() throws IOException {
    workspace.write("policies/policy.yaml", Constraints.rego("All", "msg := \"seen\"", ""));
    User user = reader("everything");
    Value whole = auditWithoutALogLine(user);

    assertThat(column(whole.at("violations"), "kind"))
        .contains("Pod", "ClusterRole", "Namespace")
        .doesNotContain("ComponentStatus");
    assertThat(whole.at("violations").items())
        .hasSizeGreaterThan(CONFIG_MAPS)
        .doesNotHaveDuplicates();
    assertThat(listedBy(user))
        .containsOnlyOnce("events", "horizontalpodautoscalers")
        .doesNotContain("bindings", "tokenreviews");

    String broken = "/apis/apiregistration.k8s.io/v1/apiservices/v1.broken.example.com";
    api.apply(
            broken,
            """
            {apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.broken.example.com},
             spec: {group: broken.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10,
                    service: {namespace: default, name: missing}}}
            """)
        .orFail();
    try {
      await().until(() -> api.get("/apis/broken.example.com/v1").status() == 503);
      Value partial = audit(user, 2);
      assertThat(column(partial.at("skipped"), "resource"))
          .containsExactly("broken.example.com/v1");
      assertThat(partial.at("violations").items()).hasSizeGreaterThan(CONFIG_MAPS);
    } finally {
      api.delete(broken);
    }
  }

  @Test
  void aForbiddenListOrFactIsIncompleteAndNamesThePermission() throws IOException {
    Value noPods =
        audit(api.user("no-pods", Rule.allow("", "namespaces", "get", "list", "watch")), 2);
    assertThat(noPods.at("complete")).isEqualTo(BoolValue.FALSE);
    assertThat(Json.text(noPods.at("skipped")))
        .isEqualTo(
            "[{\"resource\":\"pods\",\"reason\":\"forbidden (HTTP 403): missing permission list on pods\"}]");

    Value noNamespaces = audit(api.user("no-namespaces", Rule.allow("", "pods", "list")), 2);
    assertThat(noNamespaces.at("violations").items()).isEmpty();
    assertThat(column(noNamespaces.at("skipped"), "reason"))
        .singleElement()
        .asString()
        .endsWith("missing permission get on namespaces");

    Value fetched =
        audit(
            api.user(
                "no-cache", Rule.allow("", "pods", "list"), Rule.allow("", "namespaces", "get")),
            1);
    assertThat(column(fetched.at("violations"), "namespace")).containsExactly("labelled");
  }

  @Test
  void aListGoesOnAfterItsTokenExpired() throws Exception {
    Vertx vertx = EventLoops.create();
    try (Connector connector = new Connector(vertx)) {
      configure(api.admin(), "");
      CompiledConfig compiled =
          requireNonNull(
              CompiledConfig.load(
                  folder.resolve("fleetgate.yaml"), new FileWatch(), new Problems()));
      ClusterApi<Value> client =
          requireNonNull(
                  new StateSources(compiled.clusters().get(0).config())
                      .read(new FileWatch(), new Problems()))
              .open(connector, new Pin("", ""), compiled.server().stateDir())
              .api();
      ListPager pager =
          new ListPager(
              client,
              new RateLimitedClient(100),
              new ResourceEndpoint(new GroupVersionKind("v1", "ConfigMap"), "configmaps", true),
              "");
      List<String> seen = new ArrayList<>();
      Consumer<MapValue> note =
          object -> seen.add(StoredObjects.namespace(object) + "/" + StoredObjects.name(object));
      pager.read(pager.fetch(), note);
      String later =
          api.get("/api/v1/configmaps?limit=1").json().at("/metadata/continue").asString();
      await()
          .atMost(Jar.TIMEOUT)
          .until(
              () -> {
                cluster.guardedNamespace("default", "t" + System.nanoTime());
                return api.get("/api/v1/configmaps?limit=1&continue=" + later).status() == 410;
              });
      pager.read(pager.fetch(), note);
      assertThat(pager.hasMore()).isFalse();
      assertThat(seen)
          .filteredOn(key -> key.startsWith("plain/"))
          .hasSize(CONFIG_MAPS)
          .doesNotHaveDuplicates();
    } finally {
      vertx.close();
    }
  }

  @Test
  void oneOfTwoReplicasAuditsAndCoversANewNamespace() throws IOException {
    configure(api.admin(), "audit: {interval: 1s}\nreplicas: {}");
    try (Jar first = Jar.serve(workspace)) {
      Endpoint leader = first.endpoint(workspace);
      Supplier<Value> results = () -> Json.parse(leader.admin("/api/v1/violations").body());
      await().atMost(Jar.TIMEOUT).until(() -> results.get().at("complete") == BoolValue.TRUE);
      try (Jar second = Jar.serve(workspace)) {
        Endpoint follower = second.endpoint(workspace);
        namespaceWithPod("newer", true);
        await()
            .atMost(Jar.TIMEOUT)
            .untilAsserted(
                () ->
                    assertThat(column(results.get().at("violations"), "namespace"))
                        .containsExactly("labelled", "newer"));
        removeNamespace("newer");
        await()
            .atMost(Jar.TIMEOUT)
            .until(() -> follower.admin("/api/v1/violations").body().contains("elsewhere"));
        Value pointer = Json.parse(follower.admin("/api/v1/violations").body());
        assertThat(pointer.at("complete")).isEqualTo(BoolValue.FALSE);
        assertThat(pointer.at("clusters").items().get(0).at("auditedBy").at("url").text())
            .isEqualTo("http://" + first.logged("listening").get(0).at("admin").text());
        assertThat(second.logged("audit complete")).isEmpty();
        assertThat(follower.metric("fleetgate_audit_complete{cluster=\"live\"}")).isNaN();
      }
    }
  }
}
