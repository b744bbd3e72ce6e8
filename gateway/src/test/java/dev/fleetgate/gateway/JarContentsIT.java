package dev.fleetgate.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.git.HttpsGitServer;
import dev.fleetgate.gateway.git.SshGitServer;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.GitRepository;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.registry.testbed.Proxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The build leaves libraries out of the jar. A lookup that misses a class just fails, like one that
 * misses its server, so this test reads the JVM's own log of exceptions.
 */
class JarContentsIT {
  private static final Pattern MISSING =
      Pattern.compile("'java/lang/NoClassDefFoundError'\\{\\w+}: ([^>]+)>");

  /** Netty and Vert.x try these, and do without them. */
  private static final String OPTIONAL = "io/netty/channel/(epoll|kqueue|uring)/.*";

  @Test
  void noClassIsMissedWhileALiveClusterWorksFailsAndRecovers(@TempDir Path folder)
      throws IOException {
    LiveCluster one = LiveCluster.named("one");
    one.guardedNamespace("contents", "gold");
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    try (Proxy proxy = new Proxy(one.api())) {
      workspace.configure(
          one.configured(workspace, one.api().admin().kubeconfig(proxy), ""),
          "{name: tls, auth: none, kubeconfig: %s}".formatted(one.api().admin().kubeconfig()));
      List<String> options =
          List.of("-XX:TieredStopAtLevel=1", "-Xlog:exceptions:file=exceptions.log::filecount=0");
      try (Jar jar = new Jar(folder, options, "serve", "--config", "fleetgate.yaml")) {
        Endpoint gateway = jar.endpoint(workspace);
        awaitVerdict(gateway, "tls", "contents", "the tier must be gold");
        awaitVerdict(gateway, "one", "absent", "is unknown to cluster");
        proxy.answerNotFound();
        awaitVerdict(gateway, "one", "absent", "503");
        proxy.refuse();
        awaitVerdict(gateway, "one", "absent", "cannot reach");
        proxy.heal();
        awaitVerdict(gateway, "one", "absent", "is unknown to cluster");
        assertThat(gateway.admin("/metrics").body()).contains("fleetgate_decision_duration");
        jar.terminate();
        assertThat(jar.exitStatus()).isZero();
      }
    }

    String exceptions = Files.readString(folder.resolve("exceptions.log"));
    assertThat(MISSING.matcher(exceptions).results().map(match -> match.group(1)).distinct())
        .isNotEmpty()
        .allMatch(name -> name.matches(OPTIONAL));
  }

  /** JSch loads its algorithms by name, and takes Ed25519 from the jar's part for Java 15. */
  @Test
  void fetchesFromGitOverEveryTransport(@TempDir Path folder) throws Exception {
    Workspace workspace = new Workspace(folder);
    GitRepository repository = GitRepository.create(folder.resolve("repository"));
    repository
        .write("a.yaml", Workspace.policy("a", "Deny", "validations: [{expression: 'true'}]"))
        .commit();
    Identity authority = Identity.authority("git");
    workspace.write("ca.crt", authority.pem());
    workspace.write("cluster.yaml", Workspace.shop("gold"));
    String host = SshGitServer.generateKey(folder.resolve("host"), "ed25519", "");
    Path authorized =
        workspace.write(
            "authorized",
            SshGitServer.generateKey(folder.resolve("ed25519"), "ed25519", "")
                + SshGitServer.generateKey(folder.resolve("rsa"), "rsa", ""));
    try (HttpsGitServer https = new HttpsGitServer(repository, authority.server("CN=git"));
        SshGitServer ssh = new SshGitServer(repository, folder.resolve("host"), authorized)) {
      workspace.write("hosts", ssh.knownAs() + " " + host);
      workspace.write(
          "fleetgate.yaml",
          """
          version: 1
          clusters: [{name: one, snapshot: cluster.yaml, auth: none}]
          policySets:
            - {name: file, git: {url: "%1$s"}}
            - {name: https, namespaces: [a], git: {url: "%2$s", caFile: ca.crt}}
            - {name: rsa, namespaces: [b], git: {url: "%3$s", sshKeyFile: rsa, knownHostsFile: hosts}}
            - {name: ed, namespaces: [c], git: {url: "%3$s", sshKeyFile: ed25519, knownHostsFile: hosts}}
          """
              .formatted(repository.url(), https.url(), ssh.url()));
      try (Jar jar = new Jar(folder, "check", "--config", "fleetgate.yaml")) {
        assertThat(jar.exitStatus()).as(jar.out() + jar.err()).isZero();
        assertThat(jar.out() + jar.err()).doesNotContain("cannot be fetched");
      }
    }
  }

  private static void awaitVerdict(
      Endpoint gateway, String cluster, String namespace, String part) {
    String[] credentials = LiveCluster.named("one").credentials();
    await()
        .atMost(Jar.TIMEOUT)
        .untilAsserted(
            () ->
                assertThat(gateway.verdict(cluster, namespace, "tin", credentials)).contains(part));
  }
}
