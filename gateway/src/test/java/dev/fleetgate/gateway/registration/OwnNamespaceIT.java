package dev.fleetgate.gateway.registration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.registry.testbed.Proxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The gateway runs in "one". Someone has made a namespace of the same name in "two". */
class OwnNamespaceIT {
  private final LiveCluster one = LiveCluster.named("one");
  private final LiveCluster two = LiveCluster.named("two");
  private final String namespace = "gate-" + UUID.randomUUID();
  @TempDir private Path folder;
  private Workspace workspace;
  private int port;

  @BeforeEach
  void prepare() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    workspace = new Workspace(folder);
    workspace.write(
        "policies/pods.yaml",
        Workspace.denyAll("no Pods").replace("resources: [\"*/*\"]", "resources: [pods]"));
    one.namespace(namespace, false);
  }

  @AfterEach
  void unregister() {
    List.of(one, two).forEach(LiveCluster::unregister);
  }

  private Path configure(String admission) {
    String settings = "register: true, webhook: {timeoutSeconds: 10}";
    return workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: %d, namespace: %s, %s}
        admin: {port: 0}
        policySets: [{name: all, path: policies}]
        clusters: [%s, %s]
        """
            .formatted(
                port,
                namespace,
                admission,
                one.configured(workspace, one.api().admin().kubeconfig(), settings),
                two.configured(workspace, two.api().admin().kubeconfig(), settings)));
  }

  private void awaitOnlyTheHostLeftOut() {
    await()
        .atMost(Jar.TIMEOUT)
        .untilAsserted(
            () -> {
              assertThat(one.createPod("default", "gold")).contains("no Pods");
              assertThat(one.createPod(namespace, "gold")).isEqualTo("allowed");
              assertThat(two.createPod(namespace, "gold")).contains("no Pods");
            });
  }

  private void assertPrintedForOnlyTheHost(Path config) {
    assertThat(Ran.command("register", config, "--cluster", "one").expect(0).out())
        .contains(namespace);
    assertThat(Ran.command("register", config, "--cluster", "two").expect(0).out())
        .contains("kube-system")
        .doesNotContain(namespace);
  }

  private static String registration(Endpoint gateway, int cluster) {
    return gateway.status().at("clusters").items().get(cluster).at("registration").toString();
  }

  @Test
  void itIsLeftOutOfTheHostAloneAlsoWhileTheHostCannotBeAsked() throws IOException {
    two.namespace(namespace, false);
    try (Proxy toHost = new Proxy(one.api())) {
      Path config = configure("hostKubeconfig: " + one.api().admin().kubeconfig(toHost));
      try (Jar jar = Jar.serve(workspace)) {
        jar.endpoint(workspace);
        awaitOnlyTheHostLeftOut();
        assertPrintedForOnlyTheHost(config);
        Ran.command("register", config, "--all", "--apply").expect(0);
        assertThat(Ran.command("doctor", config).expect(0).out()).doesNotContain("not known");
      }
      assertThat(one.createPod(namespace, "gold")).isEqualTo("allowed");

      toHost.refuse();
      try (InProcessGateway served = new InProcessGateway(workspace)) {
        Endpoint gateway = served.endpoint();
        await()
            .atMost(Jar.TIMEOUT)
            .untilAsserted(
                () -> {
                  assertThat(registration(gateway, 0)).contains("in_step", "is left out, though");
                  assertThat(registration(gateway, 1)).contains("in_step", "is checked, though");
                });
        assertPrintedForOnlyTheHost(config);
        Path unreachable = one.api().admin().kubeconfig(toHost);
        assertThat(
                Ran.command("register", config, "--cluster", "one", "--kubeconfig", unreachable)
                    .expect(2)
                    .out())
            .isEmpty();
        Ran.command("register", config, "--all", "--apply").expect(0);
        assertThat(Ran.command("doctor", config).expect(0).out()).contains("not known");
        awaitOnlyTheHostLeftOut();
      }
    }
  }

  @Test
  void withoutAWayToTellANamespaceThatComesLaterIsChecked() throws IOException {
    Path config = configure("");
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      served.endpoint();
      await().atMost(Jar.TIMEOUT).until(() -> two.createPod("default", "a").contains("no Pods"));
      two.namespace(namespace, false);
      Ran.command("register", config, "--all", "--apply").expect(0);
      awaitOnlyTheHostLeftOut();
      assertPrintedForOnlyTheHost(config);
    }
  }

  @Test
  void theConfigurationCanNameTheHost() throws IOException {
    two.namespace(namespace, false);
    assertThat(Ran.command("check", configure("hostCluster: onee")).expect(1).out())
        .contains("hostCluster", "did you mean \"one\"");
    Path config = configure("hostCluster: one");
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      served.endpoint();
      awaitOnlyTheHostLeftOut();
      assertPrintedForOnlyTheHost(config);
      assertThat(Ran.command("doctor", config).expect(0).out()).doesNotContain("not known");
    }
  }
}
