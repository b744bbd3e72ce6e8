package dev.fleetgate.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Records;
import dev.fleetgate.gateway.testing.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarmUpTest {
  private Workspace workspace;

  @BeforeEach
  void configure(@TempDir Path folder) throws IOException {
    workspace = new Workspace(folder);
    workspace.write("policies/deny.yaml", Workspace.denyAll("closed"));
    workspace.write("gold.yaml", Workspace.shop("gold"));
    Files.writeString(
        workspace.configure("{name: one, snapshot: gold.yaml, auth: none}"),
        "decisions: {record: all}\n",
        StandardOpenOption.APPEND);
  }

  @Test
  void itsDenialsReachNoLogMetricOrRecord() throws IOException {
    try (InProcessGateway gateway = new InProcessGateway(workspace)) {
      Endpoint endpoint = gateway.endpoint();
      assertThat(gateway.log())
          .containsPattern("warmed up with [1-9]\\d* sample reviews")
          .doesNotContain("denied", "warm the");
      assertThat(counted(endpoint)).isEmpty();

      // The same checks do see a real review.
      assertThat(endpoint.verdict("one", "shop", "gold")).contains("closed");
      assertThat(gateway.log()).contains("denied");
      assertThat(counted(endpoint)).isNotEmpty();
    }
    assertThat(Records.everything(workspace)).contains("closed").doesNotContain("web-");
  }

  @Test
  void worksWithAServerKeyThatOnlyTheJdksTlsAccepts() throws IOException {
    Identity server = Identity.authority("root").server("CN=gate", "Ed25519");
    workspace.write("given.crt", server.pem());
    workspace.write("given.key", server.keyPem());
    setAdmission("tls: {certFile: given.crt, keyFile: given.key}");
    try (InProcessGateway gateway = new InProcessGateway(workspace)) {
      assertThat(gateway.log()).containsPattern("warmed up with [1-9]");
    }
  }

  @Test
  void serveWarmsUpForTheConfiguredTime() throws Exception {
    setAdmission("warmUp: 2s");
    long start = System.nanoTime();
    try (Gateway gateway = Gateway.start(workspace.config(), null)) {
      assertThat(counted(Endpoint.of(gateway).whenReady())).isEmpty();
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(2));
    }
  }

  private void setAdmission(String key) throws IOException {
    String config = Files.readString(workspace.config());
    workspace.write("fleetgate.yaml", config.replace("admission: {", "admission: {" + key + ", "));
  }

  /** The series on requests that are not zero. */
  private static Stream<String> counted(Endpoint endpoint) {
    return endpoint
        .admin("/metrics")
        .body()
        .lines()
        .filter(line -> line.matches("fleetgate_\\w*(decision|request|hit|lookup)\\w*\\b.*"))
        .filter(line -> !line.matches(".* 0(\\.0)?"));
  }
}
