package dev.fleetgate.gateway.cli.check;

import dev.fleetgate.gateway.config.RegistrySettings;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.image.http.GuardedHttp;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.login.GatewayLogins;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot;
import dev.fleetgate.gateway.security.tls.ProviderClientCertificate;
import dev.fleetgate.gateway.support.CannotRunException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/**
 * Tries the files and helper programs that registries, signatures and external data need. It calls
 * no server.
 */
public final class ProviderCheck {
  private ProviderCheck() {}

  /** Each starts with its section of the configuration. */
  public static List<String> problems(ServerSettings server) {
    List<String> problems = new ArrayList<>();
    ofRegistries(server.providers().registries())
        .forEach(problem -> problems.add("registries: " + problem));
    Path root = server.providers().sigstore().trustedRoot();
    if (root != null) {
      try {
        TrustedRoot.read(root);
      } catch (IOException | RuntimeException unusable) {
        problems.add("sigstore: cannot read " + root + ": " + unusable.getMessage());
      }
    }
    if (server.providers().externalData().clientCertificate() != null) {
      try {
        new ProviderClientCertificate(InstantSource.system()).current(server);
      } catch (CannotRunException unusable) {
        problems.add("externalData: " + unusable.summary());
      }
    }
    return problems;
  }

  private static List<String> ofRegistries(RegistrySettings settings) {
    List<String> problems = new ArrayList<>(GatewayLogins.problems(settings));
    GuardedHttp.files(settings)
        .forEach(
            (file, format) -> {
              try {
                format.read(file);
              } catch (RemoteFailure unusable) {
                problems.add(String.valueOf(unusable.getMessage()));
              }
            });
    return problems;
  }
}
