package dev.fleetgate.gateway;

import static dev.fleetgate.gateway.testing.LiveCluster.outcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Constraints;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Response;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real API server sends what other sets ask for, and the fleet's policies leave it alone. */
class PolicyIndependenceIT {
  private static final String CORE = "/api/v1/namespaces/independence";
  private static final String AUTOSCALERS =
      "/apis/autoscaling/v1/namespaces/independence/horizontalpodautoscalers?dryRun=All";
  private static final String OLD_POD =
      """
      {"metadata": {"name": "%s"}, "spec": {"containers": [{"name": "a", "image": "old"}]}}
      """;
  private static final String AUTOSCALER =
      """
      {"metadata": {"name": "web"}, "spec": {"maxReplicas": 2, "targetCPUUtilizationPercentage": %d,
       "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}}
      """;
  private static final String FIRST_VERSION =
      "{apiGroups: [autoscaling], apiVersions: [v1], operations: [CREATE], resources: [horizontalpodautoscalers]}";

  private final LiveCluster cluster = LiveCluster.named("one");
  private final ControlPlane api = cluster.api();
  @TempDir private Path folder;

  @AfterEach
  void unregister() {
    cluster.unregister();
  }

  private static String policy(String name, String expression, String... rules) {
    return """
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: %1$s}
        spec: {validations: [{expression: "%2$s", message: %1$s}], matchConstraints: {resourceRules: [%3$s]}}
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicyBinding
        metadata: {name: %1$s}
        spec: {policyName: %1$s, validationActions: [Deny]}
        """
        .formatted(name, expression, String.join(", ", rules));
  }

  private Workspace workspace() {
    Workspace workspace = new Workspace(folder);
    workspace.write(
        "fleet/images.yaml",
        Constraints.rego(
            "Images",
            "input.review.object.spec.containers[_].image == \"old\"; msg := \"too old\"",
            "match: {kinds: [{apiGroups: [''], kinds: [Pod]}]}"));
    workspace.write(
        "fleet/frozen.yaml",
        Constraints.rego(
            "Frozen",
            "lower(input.review.operation) == input.parameters.verbs[_]; msg := \"frozen\"",
            "match: {kinds: [{apiGroups: [''], kinds: [ConfigMap]}]}, parameters: {verbs: [delete]}"));
    workspace.write(
        "fleet/autoscalers.yaml",
        policy(
            "headroom",
            "object.spec.metrics.all(m, m.resource.target.averageUtilization < 90)",
            FIRST_VERSION.replace("v1", "v2")));
    workspace.write(
        "trial.yaml",
        policy(
            "seen",
            "false",
            "{apiGroups: [''], apiVersions: [v1], operations: [UPDATE, DELETE], resources: [pods, pods/status]}",
            FIRST_VERSION));
    workspace.write("team.yaml", policy("harmless", "true", FIRST_VERSION));
    workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: 0}
        admin: {port: 0}
        policySets:
          - {name: fleet, path: fleet}
          - {name: trial, path: trial.yaml, mode: warn}
          - {name: team, path: team.yaml, namespaces: [team]}
        clusters: [%s]
        """
            .formatted(
                cluster.configured(
                    workspace,
                    api.admin().kubeconfig(),
                    "register: true, webhook: {timeoutSeconds: 30}")));
    return workspace;
  }

  @Test
  void otherSetsChangeNoVerdict() throws IOException {
    cluster.namespace("independence", false);
    api.post(CORE + "/pods", OLD_POD.formatted("old")).orFail();
    api.post(CORE + "/configmaps", "{\"metadata\": {\"name\": \"kept\"}}").orFail();
    Workspace workspace = workspace();
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      served.endpoint();
      await()
          .atMost(Jar.TIMEOUT)
          .untilAsserted(
              () ->
                  assertThat(outcome(api.post(CORE + "/pods?dryRun=All", OLD_POD.formatted("new"))))
                      .endsWith("too old"));

      assertSentAndAllowed(
          api.mergePatch(CORE + "/pods/old/status", "{\"status\": {\"message\": \"running\"}}"));
      assertSentAndAllowed(api.delete(CORE + "/pods/old"));
      assertThat(outcome(api.delete(CORE + "/configmaps/kept"))).endsWith("frozen");
      assertSentAndAllowed(api.post(AUTOSCALERS, AUTOSCALER.formatted(50)));
      assertThat(outcome(api.post(AUTOSCALERS, AUTOSCALER.formatted(95)))).endsWith("headroom");
    }
  }

  private static void assertSentAndAllowed(Response response) {
    assertThat(outcome(response)).isEqualTo("allowed");
    assertThat(response.warnings()).singleElement().asString().contains("seen");
  }
}
