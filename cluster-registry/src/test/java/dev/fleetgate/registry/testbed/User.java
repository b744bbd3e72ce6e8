package dev.fleetgate.registry.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Someone whom a control plane knows. Each call writes a new kubeconfig in its folder. */
public record User(ControlPlane controlPlane, String name, String token) {
  public Path kubeconfig() {
    return write(
        "server: '%s', certificate-authority: '%s'"
            .formatted(controlPlane.url(), controlPlane.certificateAuthority()));
  }

  public Path kubeconfig(Proxy through) {
    return write("server: '%s'".formatted(through.url()));
  }

  private Path write(String cluster) {
    try {
      return Files.writeString(
          Files.createTempFile(controlPlane.folder(), name, ".kubeconfig"),
          """
          apiVersion: v1
          kind: Config
          current-context: test
          clusters: [{name: test, cluster: {%s}}]
          users: [{name: test, user: {token: '%s'}}]
          contexts: [{name: test, context: {cluster: test, user: test}}]
          """
              .formatted(cluster, token));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
