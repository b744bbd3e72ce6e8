package dev.fleetgate.gateway.image.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.cache.CacheBuilder;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.registry.kubeconfig.Subprocess;
import dev.fleetgate.registry.support.ApiFailure;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;

/** Runs Docker's credential helpers on workers, and keeps their answers. Safe on any thread. */
final class CredentialHelpers {
  private static final Duration LIFE = Duration.ofMinutes(5);

  /** How long a failure, or a login that a registry has refused, keeps the helper from running. */
  private static final Duration LIFE_IF_USELESS = Duration.ofSeconds(5);

  private static final int WAITING = 64;

  private record Asked(String program, String host) {}

  private static final class Run {
    final Future<RegistryLogin> login;
    final long started = System.nanoTime();
    boolean refused;

    Run(Future<RegistryLogin> login) {
      this.login = login;
    }

    boolean isOver() {
      Duration life = refused || login.failed() ? LIFE_IF_USELESS : LIFE;
      return login.isComplete() && System.nanoTime() - started > life.toNanos();
    }
  }

  private final Vertx vertx;
  private final Duration timeout;
  private final WorkerPool workers;
  private final Map<String, WorkerPool.Lane> lanes = new HashMap<>();
  private final Map<Asked, Run> runs =
      CacheBuilder.newBuilder()
          .maximumSize(1024)
          .expireAfterWrite(LIFE)
          .<Asked, Run>build()
          .asMap();

  CredentialHelpers(ProviderContext context, Duration timeout) {
    this.timeout = timeout;
    this.vertx = context.vertx();
    this.workers = context.newWorkers("credential-helper", 8, 2);
  }

  /** The program is an absolute path, or a name on the {@code PATH}. */
  static boolean isInstalled(String program) {
    return Splitter.on(File.pathSeparatorChar)
        .splitToStream(System.getenv().getOrDefault("PATH", ""))
        .map(folder -> Path.of(folder).resolve(program))
        .anyMatch(file -> Files.isRegularFile(file) && Files.isExecutable(file));
  }

  /** Anonymous if the helper has no login for the host. */
  synchronized Future<RegistryLogin> get(String name, String program, String host) {
    Asked asked = new Asked(program, host);
    Run run = runs.get(asked);
    if (run == null || run.isOver()) {
      WorkerPool.Lane lane = lanes.computeIfAbsent(program, unused -> workers.lane(WAITING));
      run =
          new Run(
              RemoteFailure.unlessFull(
                  lane.submit(vertx.getOrCreateContext(), () -> run(name, asked))));
      runs.put(asked, run);
    }
    return run.login;
  }

  /** Lets the helper that gave this login run again soon. */
  synchronized void refused(RegistryLogin login) {
    runs.values().stream()
        .filter(run -> !login.isEmpty() && login.equals(run.login.result()))
        .forEach(run -> run.refused = true);
  }

  private RegistryLogin run(String name, Asked asked) {
    String title = "the credential helper \"" + name + "\"";
    String server =
        asked.host.equals(ImageReference.DOCKER_HUB) ? "https://index.docker.io/v1/" : asked.host;
    try {
      Subprocess.Ended ended =
          Subprocess.run(title, List.of(asked.program, "get"), Map.of(), server, timeout);
      String output = UTF_8.decode(ended.output()).toString();
      if (ended.status() == 0) {
        return login(Json.parse(output), "the login from " + title);
      }
      if (output.contains("credentials not found")) {
        return RegistryLogin.ANONYMOUS;
      }
      throw new RemoteFailure(Reason.UNREACHABLE, title + " ended with status " + ended.status());
    } catch (ApiFailure failure) {
      throw new RemoteFailure(Reason.UNREACHABLE, failure.text());
    } catch (JacksonException malformed) {
      throw new RemoteFailure(Reason.UNREACHABLE, title + " printed no JSON");
    }
  }

  private static RegistryLogin login(Value answer, String source) {
    String username = answer.at("Username").text();
    String secret = answer.at("Secret").text();
    return username.equals("<token>")
        ? new RegistryLogin("", "", secret, "", source)
        : new RegistryLogin(username, secret, "", "", source);
  }
}
