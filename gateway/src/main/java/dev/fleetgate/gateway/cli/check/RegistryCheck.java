package dev.fleetgate.gateway.cli.check;

import dev.fleetgate.gateway.config.RegistrySettings;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.image.http.GuardedHttp;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.login.GatewayLogins;
import java.util.ArrayList;
import java.util.List;

/** Tries the files and helper programs that {@code registries} names, and calls no registry. */
public final class RegistryCheck {
  private RegistryCheck() {}

  public static List<String> problems(ServerSettings server) {
    RegistrySettings settings = server.providers().registries();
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
