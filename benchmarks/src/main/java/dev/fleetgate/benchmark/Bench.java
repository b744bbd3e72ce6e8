package dev.fleetgate.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.registry.testbed.ControlPlane;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Starts the servers to be measured, and the real API server behind the gateway's clusters. */
final class Bench implements AutoCloseable {
  static final List<String> ONE_GIBIBYTE = List.of("-Xmx1g");

  /** A gateway, and the time from its launch until it was ready. */
  record Started(Server server, Workspace files, Endpoint endpoint, Duration untilReady) {}

  record WithAgent(Started gateway, Server agent) {}

  private static final Duration TIMEOUT = Duration.ofMinutes(3);

  private final Workspace files = new Workspace(Files.createTempDirectory("fleetgate-benchmark"));
  private final Images images = new Images(files);
  private final ControlPlane api = ControlPlane.start();
  private final Map<String, Subject> shared = new HashMap<>();
  private final Identity issuer = Identity.authority("benchmark");
  private final Path kubeconfig;
  private final Path authority;
  private final String certificate;
  private final String key;

  Bench() throws IOException {
    createNamespaces(api);
    kubeconfig = api.admin().kubeconfig();
    Identity server = issuer.server("CN=peer");
    authority = files.write("ca.crt", issuer.pem());
    certificate = files.write("peer.crt", server.pem()).toString();
    key = files.write("peer.key", server.keyPem()).toString();
  }

  static void createNamespaces(ControlPlane api) {
    for (int i = 0; i < Pods.NAMESPACES; i++) {
      api.post(
              "/api/v1/namespaces",
              "{\"metadata\": {\"name\": \"%s\", \"labels\": {\"env\": \"prod\", \"cost-center\": \"%d\"}}}"
                  .formatted(Pods.namespace(i), i))
          .orFail();
    }
  }

  ControlPlane api() {
    return api;
  }

  /** It is deleted at the end. */
  Workspace newWorkspace() throws IOException {
    return new Workspace(Files.createTempDirectory(files.folder(), "gateway"));
  }

  Server floor() throws IOException {
    int port = freePort();
    List<String> command = new ArrayList<>(List.of(program("java")));
    command.addAll(Images.withoutCache().with(ONE_GIBIBYTE).options());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Floor.class.getName()));
    command.addAll(List.of("" + port, certificate, key));
    return peer(port, command);
  }

  Server opa(List<RegoTemplate> templates) throws IOException {
    int port = freePort();
    String folder = "opa-" + port;
    RegoTemplate.forOpa(templates).forEach((name, rego) -> files.write(folder + "/" + name, rego));
    return peer(
        port,
        List.of(
            System.getenv().getOrDefault("OPA_BIN", "opa"),
            "run",
            "--server",
            "--v0-compatible",
            "--skip-version-check",
            "--log-level=error",
            "--addr=https://127.0.0.1:" + port,
            "--tls-cert-file=" + certificate,
            "--tls-private-key-file=" + key,
            files.folder().resolve(folder).toString()));
  }

  private Server peer(int port, List<String> command) throws IOException {
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(files.write(port + ".log", "").toFile())
            .start();
    await()
        .atMost(TIMEOUT)
        .ignoreExceptions()
        .failFast(() -> assertThat(process.isAlive()).as(Files.readString(log(port))).isTrue())
        .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
    return new Server(process.toHandle(), authority, List.of(new Route(port, "/", "unused")));
  }

  private Path log(int port) {
    return files.folder().resolve(port + ".log");
  }

  /** One cluster and twenty CEL policies, warm. It serves all parts, so leave it open. */
  Subject cel() {
    return shared.computeIfAbsent(Rules.cel(20), policies -> gateway(1, policies).warm());
  }

  /** As {@link #cel}. */
  Subject rego() {
    return shared.computeIfAbsent(Rules.rego(20), policies -> gateway(1, policies).warm());
  }

  Images images() {
    return images;
  }

  Subject gateway(int clusters, String policies) {
    return gateway(images.built(), clusters, policies);
  }

  Subject gateway(Launch launch, int clusters, String policies) {
    try {
      Started started =
          start(launch.with(ONE_GIBIBYTE), clusters, policies, UnaryOperator.identity());
      return new Subject(started.server(), Pods.USUAL);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** With the default settings, so it checks tokens, and logs and records what it denies. */
  Started start(int clusters, String policies, List<String> javaOptions) throws IOException {
    return start(images.built().with(javaOptions), clusters, policies, UnaryOperator.identity());
  }

  /** One cluster, on an API server of the caller's. */
  Started start(ControlPlane cluster, String policies) throws IOException {
    Workspace workspace = newWorkspace();
    List<String> sources = List.of("kubeconfig: " + cluster.admin().kubeconfig());
    return start(
        images.built().with(ONE_GIBIBYTE), workspace, sources, policies, UnaryOperator.identity());
  }

  /** {@code edit} changes the text of the configuration. */
  Started start(Launch launch, int clusters, String policies, UnaryOperator<String> edit)
      throws IOException {
    Workspace workspace = newWorkspace();
    List<String> sources = Collections.nCopies(clusters, "kubeconfig: " + kubeconfig);
    return start(launch, workspace, sources, policies, edit);
  }

  /** Cluster c0 is read directly, and c1 through the agent. */
  WithAgent startWithAgent(String policies) throws IOException {
    Workspace workspace = newWorkspace();
    workspace.write("c1.agent", "the-benchmark-token-of-the-agent-of-c1");
    List<String> sources = List.of("kubeconfig: " + kubeconfig, "agent: {tokenFile: c1.agent}");
    Started gateway =
        start(
            images.built().with(ONE_GIBIBYTE),
            workspace,
            sources,
            policies,
            UnaryOperator.identity());
    Jar agent = Jar.agent(workspace, gateway.endpoint().url(""), "c1", kubeconfig);
    return new WithAgent(gateway, new Server(agent.process(), authority, List.of()));
  }

  private Started start(
      Launch launch,
      Workspace workspace,
      List<String> sources,
      String policies,
      UnaryOperator<String> edit)
      throws IOException {
    workspace.write("policies/all.yaml", policies);
    int clusters = sources.size();
    String[] members = new String[clusters];
    for (int i = 0; i < clusters; i++) {
      members[i] =
          "{name: c%d, %s, auth: {tokenFile: %s}}"
              .formatted(i, sources.get(i), workspace.write(i + ".token", token(i)));
    }
    Path config = workspace.configure(members);
    Files.writeString(config, edit.apply(Files.readString(config)));
    workspace.write("kept/ca.crt", issuer.pem());
    workspace.write("kept/ca.key", issuer.keyPem());
    long launched = System.nanoTime();
    Jar jar =
        new Jar(
            launch.jdk(),
            launch.jar(),
            workspace.folder(),
            Jar.IMAGE_ENVIRONMENT,
            launch.options(),
            "serve",
            "--config",
            "fleetgate.yaml");
    Endpoint endpoint = jar.endpoint(workspace);
    Duration untilReady = Duration.ofNanos(System.nanoTime() - launched);
    int port = URI.create(endpoint.url("")).getPort();
    List<Route> routes =
        IntStream.range(0, clusters)
            .mapToObj(i -> new Route(port, "/clusters/c" + i + "/validate", token(i)))
            .toList();
    return new Started(
        new Server(jar.process(), workspace.authority(), routes), workspace, endpoint, untilReady);
  }

  static String token(int cluster) {
    return "the-benchmark-token-of-cluster-" + cluster;
  }

  static String program(String name) {
    return Jar.JDK.resolve("bin").resolve(name).toString();
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Override
  public void close() throws IOException {
    api.close();
    ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly);
    MoreFiles.deleteRecursively(files.folder(), RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
