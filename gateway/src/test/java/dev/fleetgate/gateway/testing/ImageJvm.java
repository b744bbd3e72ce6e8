package dev.fleetgate.gateway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.registry.testbed.Binaries;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The JVM of the image, set up by the files that the Dockerfile uses. */
public final class ImageJvm {
  public static final Path FOLDER = Path.of("../config/image").toAbsolutePath().normalize();
  public static final String OPTIONS = "@" + FOLDER.resolve("jvm.options");

  private ImageJvm() {}

  public static boolean isSupportedBy(Path jdk) {
    return versionOf(jdk) >= 25;
  }

  public static int versionOf(Path jdk) {
    try {
      return Integer.parseInt(
          Files.readString(jdk.resolve("release"))
              .replaceFirst("(?s).*JAVA_VERSION=\"(\\d+).*", "$1"));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** Trains the cache of the built jar. {@code more} are further arguments of the script. */
  public static void train(Path jdk, Path cache, String... more) {
    List<String> command = new ArrayList<>(List.of(FOLDER.resolve("train.sh").toString()));
    command.addAll(List.of(Jar.BUILT.toAbsolutePath().toString(), cache.toString()));
    command.addAll(List.of(more));
    List<String> path = new ArrayList<>(List.of(jdk.resolve("bin").toString()));
    for (String program : List.of("etcd", "kube-apiserver", "kubectl", "openssl")) {
      path.add(Binaries.find(program).toAbsolutePath().getParent().toString());
    }
    path.add(System.getenv("PATH"));
    Path log = Path.of(cache + ".log");
    ProcessBuilder script =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    try {
      script.environment().put("PATH", String.join(File.pathSeparator, path));
      script.environment().put("PORTS", freePorts());
      Process process = script.start();
      try {
        int status = process.onExit().orTimeout(10, TimeUnit.MINUTES).join().exitValue();
        assertThat(status).as(Files.readString(log)).isZero();
      } finally {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static String freePorts() throws IOException {
    List<ServerSocket> sockets = new ArrayList<>();
    try {
      for (int i = 0; i < 4; i++) {
        sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
      }
      return sockets.stream()
          .map(each -> "" + each.getLocalPort())
          .collect(Collectors.joining(" "));
    } finally {
      for (ServerSocket socket : sockets) {
        socket.close();
      }
    }
  }
}
