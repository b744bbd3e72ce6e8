package dev.fleetgate.gateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.HistorySettings;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.registry.testbed.Binaries;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The Compose file, and its scripts outside containers, with its environment on loopback. */
@SuppressWarnings("NullAway.Init") // JUnit sets the folder.
class ComposeIT {
  private final List<Process> running = new ArrayList<>();
  @TempDir private Path folder;

  @AfterEach
  void stop() {
    List<ProcessHandle> all =
        running.stream()
            .flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()))
            .toList();
    all.forEach(ProcessHandle::destroyForcibly);
    running.forEach(process -> process.onExit().join());
  }

  private static JsonNode services() throws Exception {
    return Programs.documents(Programs.run("docker-compose config").orFail())
        .get(0)
        .path("services");
  }

  @Test
  void publishesOnLoopbackOnlyAndMountsFilesThatExist() throws Exception {
    JsonNode services = services();
    assertThat(services.findParents("published"))
        .isNotEmpty()
        .allMatch(port -> port.path("host_ip").asString("").equals("127.0.0.1"));
    assertThat(services.findParents("source"))
        .filteredOn(mount -> mount.path("type").asString().equals("bind"))
        .isNotEmpty()
        .allMatch(mount -> Files.exists(Path.of(mount.path("source").asString())));
  }

  @Test
  void theHistoryCanGoToPostgres() throws Exception {
    Path variables = Files.writeString(folder.resolve("env"), "HISTORY_PASSWORD=secret");
    String command =
        "docker-compose --env-file %s -f docker-compose.yml -f config/compose/postgres.yaml config";
    JsonNode services =
        Programs.documents(Programs.run(command.formatted(variables)).orFail())
            .get(0)
            .path("services");
    start(
        "fleetgate",
        services,
        Map.of("STATE", folder.toString()),
        "config/compose/gateway.sh",
        "true");
    assertThat(running.get(0).waitFor()).as(log("fleetgate")).isZero();

    Path file = folder.resolve("fleetgate.yaml");
    Problems problems = new Problems();
    HistorySettings.Server server =
        Config.read(file, Disk.read(file, problems), problems).server().history().server();
    assertThat(problems.errors()).isEmpty();
    JsonNode database = services.path(server.host()).path("environment");
    assertThat(List.of(server.user(), server.database()))
        .containsOnly(database.path("POSTGRES_USER").asString());
    assertThat(server.passwordFile()).hasContent(database.path("POSTGRES_PASSWORD").asString());
  }

  @Test
  void itsScriptsBringUpTwoClustersThatJudgeAPodByTheirOwnParams() throws Exception {
    JsonNode services = services();
    Deque<String> ports = freePorts(8);
    String gateway = "localhost:" + ports.pop();
    for (String cluster : List.of("staging", "prod")) {
      start(
          cluster,
          services,
          Map.of(
              "GATEWAY",
              gateway,
              "HOST",
              "localhost",
              "PORT",
              ports.pop(),
              "ETCD_CLIENT",
              "127.0.0.1:" + ports.pop(),
              "ETCD_PEER",
              "127.0.0.1:" + ports.pop()),
          "config/compose/cluster.sh");
    }
    for (String cluster : List.of("staging", "prod")) {
      until(() -> assertThat(log(cluster)).contains("configmap/registries"));
    }
    start(
        "fleetgate",
        services,
        Map.of(
            "GATEWAY",
            gateway,
            "ADMIN_PORT",
            ports.pop(),
            "STATE",
            folder.resolve("gateway").toString(),
            "POLICIES",
            Programs.ROOT.resolve("config/demo/policies").toString()),
        "config/compose/gateway.sh",
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-jar",
        "gateway/target/fleetgate.jar");

    until(
        () ->
            assertThat(createPod("prod", "sandbox.example.com/web").err())
                .as(log("fleetgate"))
                .contains("images must come from registry.example.com"));
    until(
        () ->
            assertThat(createPod("staging", "other.example.com/web").err())
                .as(log("fleetgate"))
                .contains("images must come from registry.example.com,sandbox.example.com"));
    createPod("staging", "sandbox.example.com/web").orFail();
    assertThat(Schemas.errors(Files.readString(folder.resolve("gateway/fleetgate.yaml"))))
        .isEmpty();
  }

  private void start(
      String service, JsonNode services, Map<String, String> addresses, String... command)
      throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(Programs.ROOT.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve(service + ".log").toFile());
    Map<String, String> environment = builder.environment();
    services
        .path(service)
        .path("environment")
        .forEachEntry((name, value) -> environment.put(name, value.asString()));
    environment.putAll(addresses);
    environment.putAll(Map.of("FOLDER", folder.toString(), "LISTEN", "127.0.0.1"));
    for (String program : List.of("etcd", "kube-apiserver", "kubectl")) {
      environment.put(
          "PATH",
          Binaries.find(program).toAbsolutePath().getParent()
              + File.pathSeparator
              + environment.get("PATH"));
    }
    running.add(builder.start());
  }

  private Programs.Result createPod(String cluster, String image) throws Exception {
    return Programs.run(
        "kubectl --kubeconfig %1$s/kubeconfig --cache-dir %1$s/cache run web --namespace shop --dry-run=server --image %2$s"
            .formatted(folder.resolve(cluster), image));
  }

  private String log(String service) throws IOException {
    return Files.readString(folder.resolve(service + ".log"));
  }

  private static void until(ThrowingRunnable assertion) {
    await().atMost(Jar.TIMEOUT).pollInterval(Duration.ofMillis(500)).untilAsserted(assertion);
  }

  private static Deque<String> freePorts(int count) throws IOException {
    List<ServerSocket> sockets = new ArrayList<>();
    while (sockets.size() < count) {
      sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
    }
    Deque<String> ports = new ArrayDeque<>();
    for (ServerSocket socket : sockets) {
      ports.add(Integer.toString(socket.getLocalPort()));
      socket.close();
    }
    return ports;
  }
}
