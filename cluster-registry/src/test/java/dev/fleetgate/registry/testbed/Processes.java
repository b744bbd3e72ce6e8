package dev.fleetgate.registry.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One kube-apiserver and its etcd on free loopback ports, and the folder that they work in. */
final class Processes implements AutoCloseable {
  /** How the API server reaches etcd. */
  enum Route {
    DIRECT,
    RELAYED,
    RELAYED_AS_RECENT_ETCD
  }

  final Path folder;
  final int port;
  final String adminToken;
  final Etcd etcd;
  final @Nullable EtcdRelay relay;
  private final boolean ownsEtcd;
  private final Path program;
  private final String signingKey;
  private final String issuer;
  private final List<String> flags;
  private volatile Process apiServer;

  /** With a sibling, it shares that one's etcd and accepts the same tokens. */
  Processes(List<String> extraFlags, Route route, @Nullable Processes sibling)
      throws IOException, GeneralSecurityException {
    Path etcdProgram = Binaries.find("etcd");
    program = Binaries.find("kube-apiserver");
    folder = Files.createTempDirectory("fleetgate-control-plane");
    ownsEtcd = sibling == null;
    adminToken = sibling == null ? UUID.randomUUID().toString() : sibling.adminToken;
    signingKey = sibling == null ? newSigningKey() : sibling.signingKey;
    Files.writeString(folder.resolve("tokens.csv"), adminToken + ",admin,admin,system:masters\n");
    Files.writeString(folder.resolve("accounts.key"), signingKey);
    int client;
    int peer;
    try (ServerSocket first = freePort();
        ServerSocket second = freePort();
        ServerSocket third = freePort()) {
      port = first.getLocalPort();
      client = second.getLocalPort();
      peer = third.getLocalPort();
    }
    issuer = sibling == null ? "https://127.0.0.1:" + port : sibling.issuer;
    etcd = sibling == null ? new Etcd(etcdProgram, folder, client, peer) : sibling.etcd;
    relay =
        route == Route.DIRECT
            ? null
            : new EtcdRelay(etcd.url, route == Route.RELAYED_AS_RECENT_ETCD);
    flags =
        new ArrayList<>(
            List.of(
                "--etcd-servers=" + (relay == null ? etcd.url : relay.url()),
                "--cert-dir=certificates",
                "--bind-address=127.0.0.1",
                "--secure-port=" + port,
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--service-account-key-file=accounts.key",
                "--service-account-signing-key-file=accounts.key",
                "--service-account-issuer=" + issuer,
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--allow-privileged"));
    if (!extraFlags.contains(ControlPlane.WITH_SERVICE_ACCOUNTS)) {
      flags.add("--disable-admission-plugins=ServiceAccount");
    }
    flags.addAll(extraFlags);
    apiServer = sibling == null ? run(folder, program, flags) : runNicely();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /**
   * Kills the API server and starts another on its port, which is held until the result is closed.
   */
  synchronized Socket restartApiServer() throws IOException {
    apiServer.destroyForcibly().onExit().join();
    Socket held = Ports.hold(port);
    apiServer = runNicely();
    return held;
  }

  /** Starting fills the cores, which a real one would not share with the code under test. */
  private Process runNicely() throws IOException {
    return run(folder, program, flags, "nice", "-n", "10");
  }

  boolean alive() {
    return apiServer.isAlive() && etcd.alive();
  }

  String logTails() throws IOException {
    return (ownsEtcd ? logTail(folder, "etcd") + "\n" : "") + logTail(folder, "kube-apiserver");
  }

  static String logTail(Path folder, String program) throws IOException {
    List<String> lines = Files.readAllLines(folder.resolve(program + ".log"));
    return String.join("\n", lines.subList(Math.max(0, lines.size() - 10), lines.size()));
  }

  @Override
  public synchronized void close() {
    apiServer.destroyForcibly().onExit().join();
    if (relay != null) {
      relay.close();
    }
    if (ownsEtcd) {
      etcd.stop();
    }
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  static Process run(Path folder, Path program, List<String> flags, String... launcher)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(launcher));
    command.add(program.toAbsolutePath().toString());
    command.addAll(flags);
    return new ProcessBuilder(command)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve(program.getFileName() + ".log").toFile())
        .start();
  }

  private static ServerSocket freePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  private static String newSigningKey() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(2048);
    byte[] key = generator.generateKeyPair().getPrivate().getEncoded();
    return "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
        .formatted(Base64.getMimeEncoder().encodeToString(key));
  }
}
