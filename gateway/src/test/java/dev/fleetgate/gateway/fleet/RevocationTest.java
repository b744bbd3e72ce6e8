package dev.fleetgate.gateway.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.security.auth.AuthResult;
import dev.fleetgate.gateway.security.auth.CallerCredentials;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.gateway.testing.PolledFleet;
import dev.fleetgate.gateway.testing.Workspace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RevocationTest {
  private static final String SECRET = "s".repeat(32);
  private static final Identity AUTHORITY = Identity.authority("callers");

  private record Shown(String authorization, String pathSecret, List<X509Certificate> certificates)
      implements CallerCredentials {
    @Override
    public String cluster() {
      return "one";
    }
  }

  /** By cluster, which is also the name of its credential's file. */
  private static final Map<String, CallerCredentials> CALLERS =
      Map.of(
          "token", new Shown("Bearer " + SECRET, null, List.of()),
          "path", new Shown(null, SECRET, List.of()),
          "ca", new Shown(null, null, AUTHORITY.client("CN=ca").chain()),
          "key",
              new Shown(
                  "Bearer " + Hashing.hmacSha256(SECRET.getBytes(UTF_8)).hashString("key", UTF_8),
                  null,
                  List.of()));

  @TempDir private Path folder;
  private Workspace workspace;
  private PolledFleet fleet;
  private ServerSocket silentServer;

  @BeforeEach
  void start() throws Exception {
    workspace = new Workspace(folder);
    silentServer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    CALLERS.keySet().forEach(this::writeCredential);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write("shop.yaml", Workspace.shop("gold"));
    workspace.write(
        "found/key.yaml",
        """
        current-context: c
        contexts: [{name: c, context: {cluster: c, user: c}}]
        clusters: [{name: c, cluster: {server: 'https://127.0.0.1:%d'}}]
        users: [{name: c, user: {token: t}}]
        """
            .formatted(silentServer.getLocalPort()));
    Path config =
        workspace.configure(
            "{name: token, snapshot: shop.yaml, auth: {tokenFile: token}}",
            "{name: path, snapshot: shop.yaml, auth: {pathSecretFile: path}}",
            "{name: ca, snapshot: shop.yaml, auth: {clientCertificate: {caFile: ca}}}");
    Files.writeString(
        config,
        Files.readString(config)
            + "clusterSources: [{folder: found, auth: {tokenKeyFile: key}}]\n");
    fleet = new PolledFleet(config);
    fleet.poll(2);
  }

  @AfterEach
  void stop() throws IOException {
    fleet.close();
    silentServer.close();
  }

  private void writeCredential(String name) {
    workspace.write(name, name.equals("ca") ? AUTHORITY.pem() : SECRET);
  }

  private boolean accepts(String cluster) {
    AuthResult result = fleet.cluster(cluster).authenticator().check(CALLERS.get(cluster));
    return result instanceof AuthResult.Pending pending
        ? pending.work().getAsBoolean()
        : result == AuthResult.Settled.PROVEN;
  }

  @ParameterizedTest
  @ValueSource(strings = {"token", "path", "ca", "key"})
  void aDeletedFileRevokesItsCredentialAloneUntilItIsBack(String name) throws Exception {
    Files.delete(folder.resolve(name));
    fleet.poll(6);
    assertThat(CALLERS.keySet()).filteredOn(cluster -> !accepts(cluster)).containsExactly(name);
    assertThat(fleet.now().errors().toString()).contains("no such file");

    writeCredential(name);
    fleet.poll(2);
    assertThat(CALLERS.keySet()).allMatch(this::accepts);
  }

  @Test
  void anEmptiedFileRevokesButAMistakeDoesNot() {
    workspace.write("token", "\n");
    workspace.write("path", "too-short");
    fleet.poll(12);
    assertThat(CALLERS.keySet()).filteredOn(cluster -> !accepts(cluster)).containsExactly("token");
  }

  @Test
  void shortGapsRefuseNoCallerAndDoNotAddUp() throws Exception {
    for (int save = 0; save < 3; save++) {
      for (String name : CALLERS.keySet()) {
        Files.delete(folder.resolve(name));
      }
      for (int look = 0; look < 6; look++) {
        if (look == 4) {
          CALLERS.keySet().forEach(this::writeCredential);
        }
        fleet.poll(1);
        assertThat(CALLERS.keySet()).allMatch(this::accepts);
      }
    }
  }
}
