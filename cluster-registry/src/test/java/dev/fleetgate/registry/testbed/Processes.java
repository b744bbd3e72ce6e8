package dev.fleetgate.registry.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** One etcd and one kube-apiserver on free loopback ports, and the folder that they work in. */
final class Processes implements AutoCloseable {
  final Path folder;
  final int port;
  final String adminToken = UUID.randomUUID().toString();
  final URI etcdUrl;
  private final Path apiServer;
  private final List<String> flags;
  private final List<Process> running = new CopyOnWriteArrayList<>();

  Processes(List<String> extraFlags) throws IOException, GeneralSecurityException {
    Path etcd = Binaries.find("etcd");
    apiServer = Binaries.find("kube-apiserver");
    folder = Files.createTempDirectory("fleetgate-control-plane");
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    Files.writeString(folder.resolve("tokens.csv"), adminToken + ",admin,admin,system:masters\n");
    Files.writeString(folder.resolve("accounts.key"), newSigningKey());
    String client;
    String peer;
    try (ServerSocket first = freePort();
        ServerSocket second = freePort();
        ServerSocket third = freePort()) {
      port = first.getLocalPort();
      client = "http://127.0.0.1:" + second.getLocalPort();
      peer = "http://127.0.0.1:" + third.getLocalPort();
    }
    run(
        etcd,
        List.of(
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            "--listen-client-urls=" + client,
            "--advertise-client-urls=" + client,
            "--listen-peer-urls=" + peer,
            "--initial-advertise-peer-urls=" + peer,
            "--initial-cluster=default=" + peer));
    etcdUrl = URI.create(client);
    flags =
        new ArrayList<>(
            List.of(
                "--etcd-servers=" + client,
                "--cert-dir=certificates",
                "--bind-address=127.0.0.1",
                "--secure-port=" + port,
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--service-account-key-file=accounts.key",
                "--service-account-signing-key-file=accounts.key",
                "--service-account-issuer=https://127.0.0.1:" + port,
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--allow-privileged",
                "--disable-admission-plugins=ServiceAccount"));
    flags.addAll(extraFlags);
    run(apiServer, flags);
  }

  /**
   * Kills the API server and starts another on its port, which is held until the result is closed.
   */
  synchronized Socket restartApiServer() throws IOException {
    running.remove(running.size() - 1).destroyForcibly().onExit().join();
    Socket held = Ports.hold(port);
    // Starting fills the cores, which a real one would not share with the code under test.
    run(apiServer, flags, "nice", "-n", "10");
    return held;
  }

  boolean alive() {
    return running.stream().allMatch(Process::isAlive);
  }

  String logTails() throws IOException {
    StringJoiner tails = new StringJoiner("\n");
    for (String log : List.of("etcd.log", "kube-apiserver.log")) {
      List<String> lines = Files.readAllLines(folder.resolve(log));
      lines.subList(Math.max(0, lines.size() - 10), lines.size()).forEach(tails::add);
    }
    return tails.toString();
  }

  @Override
  public synchronized void close() {
    running.forEach(process -> process.destroyForcibly().onExit().join());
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

  private void run(Path program, List<String> flags, String... launcher) throws IOException {
    List<String> command = new ArrayList<>(List.of(launcher));
    command.add(program.toAbsolutePath().toString());
    command.addAll(flags);
    running.add(
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve(program.getFileName() + ".log").toFile())
            .start());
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
