package dev.fleetgate.gateway.image.login;

import dev.fleetgate.gateway.config.RegistrySettings;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.image.http.FileFormat;
import dev.fleetgate.gateway.image.http.FollowedFiles;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.support.WorkerPool;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The gateway's own logins, from its Docker config file. Safe on any thread. */
public final class GatewayLogins {
  private static final FileFormat<DockerConfig> FORMAT =
      new FileFormat<>(
          "a Docker config in JSON", text -> DockerConfig.parse(text, "the gateway's login"));

  private final FollowedFiles<DockerConfig> files;
  private final CredentialHelpers helpers;

  /** The lane reads files. */
  public GatewayLogins(ProviderContext context, WorkerPool.Lane lane) {
    this.files = new FollowedFiles<>(context.vertx(), lane, FORMAT);
    this.helpers = new CredentialHelpers(context, Duration.ofSeconds(10));
  }

  /** Anonymous if there is none. Fails with a {@link RemoteFailure} if that cannot be told. */
  public Future<RegistryLogin> find(RegistrySettings settings, String host, String repository) {
    Path file = settings.dockerConfig();
    return file == null
        ? Future.succeededFuture(RegistryLogin.ANONYMOUS)
        : files.read(file).compose(config -> find(settings, config, host, repository));
  }

  private Future<RegistryLogin> find(
      RegistrySettings settings, DockerConfig config, String host, String repository) {
    String helper = config.helperFor(host);
    if (helper.isEmpty()) {
      Optional<RegistryLogin> written = config.loginFor(host, repository);
      if (written.isPresent() || config.store().isEmpty()) {
        return Future.succeededFuture(written.orElse(RegistryLogin.ANONYMOUS));
      }
      helper = config.store();
    }
    String program = settings.credentialHelpers().get(helper);
    return program != null
        ? helpers.get(helper, program, host)
        : Future.failedFuture(
            new RemoteFailure(
                RemoteFailure.Reason.REFUSED,
                "the login for %s is with the credential helper \"%s\", which registries.credentialHelpers does not allow"
                    .formatted(host, helper)));
  }

  /** What keeps a login from being found. It blocks, and runs no helper. */
  public static List<String> problems(RegistrySettings settings) {
    Path file = settings.dockerConfig();
    if (file == null) {
      return List.of();
    }
    List<String> problems = new ArrayList<>();
    try {
      for (String helper : FORMAT.read(file).helpers()) {
        String program = settings.credentialHelpers().get(helper);
        if (program == null) {
          problems.add(
              "%s names the credential helper \"%s\", which registries.credentialHelpers does not allow"
                  .formatted(file, helper));
        } else if (!CredentialHelpers.isInstalled(program)) {
          problems.add("the credential helper " + program + " is not installed, or not executable");
        }
      }
    } catch (RemoteFailure unusable) {
      problems.add(String.valueOf(unusable.getMessage()));
    }
    return problems;
  }

  /** Tells that a registry did not accept a login, which may have expired. */
  public void refused(RegistryLogin login) {
    helpers.refused(login);
  }
}
