package dev.fleetgate.gateway.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.registry.testbed.Proxy;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The times in which a real cluster may have admitted requests unchecked. */
class ClusterGapsIT {
  private static final String CHECK =
      "validations: [{expression: \"object.metadata.name != 'bad'\"}]";
  private static final String VALIDATING =
      "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/fleetgate";

  private final LiveCluster one = LiveCluster.named("one");
  private final Proxy proxy = new Proxy(one.api());
  @TempDir private Path folder;

  @AfterEach
  void unregister() {
    proxy.close();
    one.unregister();
  }

  /** Each as its type, and whether it is ongoing. */
  private static List<String> gaps(Endpoint gateway) {
    return Json.parse(gateway.admin("/api/v1/history/gaps").body()).at("gaps").items().stream()
        .map(gap -> gap.at("type").text() + " " + Json.text(gap.at("ongoing")))
        .toList();
  }

  private static void awaitGap(Endpoint gateway, String gap) {
    await().atMost(Jar.TIMEOUT).untilAsserted(() -> assertThat(gaps(gateway)).contains(gap));
  }

  @Test
  void missingAndDeletedWebhooksAndAnUnreachableClusterAreGaps() throws Exception {
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/pods.yaml", Workspace.onCreate("pods", "pods", CHECK, ""));
    Path config =
        workspace.write(
            "fleetgate.yaml",
            """
            version: 1
            stateDir: kept
            admission: {port: 0}
            admin: {port: 0}
            audit: {interval: 1h}
            policySets: [{name: all, path: policies}]
            clusters: [%s]
            """
                .formatted(
                    one.configured(
                        workspace, one.api().admin().kubeconfig(proxy), "register: true")));
    // The gateway does not register a cluster that cannot call it.
    workspace.write("one.token", "unknown-to-the-api-server");
    try (Gateway running = Gateway.start(config)) {
      Endpoint gateway = Endpoint.of(running);
      awaitGap(gateway, "unregistered true");
      workspace.write("one.token", "token-of-one");
      awaitGap(gateway, "unregistered false");
      assertThat(gaps(gateway)).doesNotContain("interrupted false", "unreachable true");

      // A new rule brings the next check forward, which repairs them at once.
      one.api().delete(VALIDATING).orFail();
      workspace.write("policies/more.yaml", Workspace.onCreate("more", "services", CHECK, ""));
      awaitGap(gateway, "interrupted false");

      proxy.refuse();
      awaitGap(gateway, "unreachable true");
    }
  }
}
