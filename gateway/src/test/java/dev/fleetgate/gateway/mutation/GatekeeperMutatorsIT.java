package dev.fleetgate.gateway.mutation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Response;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gatekeeper's mutators behind the registration that the gateway writes for them. */
class GatekeeperMutatorsIT {
  private static final String ASSIGN =
      """
      ---
      apiVersion: mutations.gatekeeper.sh/v1
      kind: Assign
      metadata: {name: %s}
      spec:
        applyTo: [{groups: ['%s'], versions: [v1], kinds: [%s]}]
        location: '%s'
        parameters: {assign: {value: %s}}
      """;
  private static final String MUTATORS =
      ASSIGN.formatted("env", "", "Pod", "spec.containers[name: *].env[name: ZONE].value", "north")
          + ASSIGN.formatted("debug", "", "Pod", "spec.ephemeralContainers[name: *].tty", true)
          + ASSIGN.formatted("cap", "autoscaling", "HorizontalPodAutoscaler", "spec.maxReplicas", 3)
          + ASSIGN.formatted("scale", "autoscaling", "Scale", "spec.replicas", 2);
  private static final String PODS = "/api/v1/namespaces/mutated/pods";
  private static final String POD =
      """
      {"metadata": {"name": "%s", "finalizers": ["example.com/hold"]},
       "spec": {"automountServiceAccountToken": false, "containers": [{"name": "web", "image": "w"}]}}
      """;
  private static final String DEPLOYMENTS = "/apis/apps/v1/namespaces/mutated/deployments";

  private final ControlPlane api = ControlPlane.shared("mutation");
  @TempDir private Path folder;

  @AfterEach
  void unregister() {
    for (String kind : List.of("mutating", "validating")) {
      api.delete(
          "/apis/admissionregistration.k8s.io/v1/" + kind + "webhookconfigurations/fleetgate");
    }
    await().atMost(Jar.TIMEOUT).until(() -> createScaler("v1").succeeded());
  }

  @Test
  void actOnWhatGatekeeperIsSentAndTrapNoOlderObject() throws IOException {
    api.post("/api/v1/namespaces", "{\"metadata\": {\"name\": \"mutated\"}}").orFail();
    api.post(
            "/api/v1/namespaces/mutated/serviceaccounts", "{\"metadata\": {\"name\": \"default\"}}")
        .orFail();
    api.post(PODS, POD.formatted("older")).orFail();
    debug("[{\"name\": \"first\", \"image\": \"d\"}]");
    try (InProcessGateway served = new InProcessGateway(workspace())) {
      await()
          .atMost(Jar.TIMEOUT)
          .untilAsserted(
              () ->
                  assertThat(at(createScaler("v1"), "/spec/maxReplicas"))
                      .as(served.log())
                      .isEqualTo("3"));
      assertThat(at(createScaler("v2"), "/spec/maxReplicas")).isEqualTo("9");

      Response debugged = debug("[{\"name\": \"second\", \"image\": \"d\"}]");
      assertThat(debugged.json().at("/spec/ephemeralContainers").values())
          .map(each -> each.path("name").asString() + " " + each.path("tty").asBoolean(false))
          .containsExactlyInAnyOrder("first false", "second true");
      api.mergePatch(PODS + "/older", "{\"metadata\": {\"finalizers\": null}}").orFail();

      String env = "/spec/containers/0/env/0/value";
      Response created = api.post(PODS, POD.formatted("newer"));
      assertThat(at(created, env)).isEqualTo("north");
      String withoutEnv = "[{\"op\": \"remove\", \"path\": \"/spec/containers/0/env\"}]";
      assertThat(
              at(
                  api.send("PATCH", PODS + "/newer", "application/json-patch+json", withoutEnv),
                  env))
          .isEqualTo("north");

      api.post(
              DEPLOYMENTS,
              """
              {"metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"a": "a"}},
               "template": {"metadata": {"labels": {"a": "a"}}, "spec": {"containers": [{"name": "web", "image": "w"}]}}}}
              """)
          .orFail();
      Response scaled = api.mergePatch(DEPLOYMENTS + "/web/scale", "{\"spec\": {\"replicas\": 9}}");
      assertThat(at(scaled, "/spec/replicas")).isEqualTo("2");
    }
  }

  private Workspace workspace() throws IOException {
    Workspace workspace = new Workspace(folder);
    workspace.write("mutators.yaml", MUTATORS);
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      workspace.write(
          "fleetgate.yaml",
          """
          version: 1
          stateDir: kept
          admission: {port: %d}
          admin: {port: 0}
          policySets: [{name: all, path: mutators.yaml}]
          clusters: [{name: one, kubeconfig: %s, auth: none, register: true, webhook: {timeoutSeconds: 10}}]
          """
              .formatted(free.getLocalPort(), api.admin().kubeconfig()));
    }
    return workspace;
  }

  private Response debug(String containers) {
    return api.send(
            "PATCH",
            PODS + "/older/ephemeralcontainers",
            "application/strategic-merge-patch+json",
            "{\"spec\": {\"ephemeralContainers\": " + containers + "}}")
        .orFail();
  }

  private Response createScaler(String version) {
    return api.post(
        "/apis/autoscaling/" + version + "/namespaces/default/horizontalpodautoscalers?dryRun=All",
        """
        {"metadata": {"name": "web"},
         "spec": {"maxReplicas": 9, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}}
        """);
  }

  private static String at(Response response, String pointer) {
    return response.orFail().json().at(pointer).asString();
  }
}
