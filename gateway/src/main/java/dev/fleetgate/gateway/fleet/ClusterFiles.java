package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.facts.StateSource;
import dev.fleetgate.gateway.facts.StateSources;
import dev.fleetgate.gateway.security.auth.AgentTokenOwners;
import dev.fleetgate.gateway.security.auth.Authenticator;
import dev.fleetgate.gateway.security.auth.RevocationDetector;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A cluster's own files. They are followed apart from the policies, so that a broken policy does
 * not hold up a new token or kubeconfig.
 */
record ClusterFiles(
    ClusterConfig config,
    WatchedFiles<Authenticator> caller,
    RevocationDetector detector,
    WatchedFiles<StateSource> source,
    @Nullable AgentTokenFile agent) {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterFiles.class);

  /** Reads only what {@code before} does not already have under the same settings. */
  static ClusterFiles read(ClusterConfig config, @Nullable ClusterFiles before) {
    ClusterFiles sameAuth =
        before != null && before.config.auth().equals(config.auth()) ? before : null;
    AgentTokenFile agent = AgentTokenFile.read(config, before == null ? null : before.agent);
    return new ClusterFiles(
        config,
        sameAuth != null
            ? sameAuth.caller
            : WatchedFiles.read(
                (watch, problems) -> Authenticator.read(config.auth(), watch, problems)),
        sameAuth != null ? sameAuth.detector : RevocationDetector.of(config.auth()),
        before != null && before.config.source().equals(config.source())
            ? before.source
            : WatchedFiles.read(
                new StateSources(config, agent == null ? null : agent.tunnels())::read),
        agent);
  }

  ClusterFiles refreshed() {
    WatchedFiles<Authenticator> latest = caller.refreshed();
    if (detector.poll(latest.isStale())) {
      LOG.atError()
          .addKeyValue(LogKeys.CLUSTER, config.name())
          .log("the file of auth is missing or empty, so every caller is refused");
      latest = latest.withoutValue();
    }
    return new ClusterFiles(
        config,
        latest,
        detector,
        source.refreshed(),
        agent == null ? null : agent.refreshed(config.name()));
  }

  boolean changePending() {
    return caller.watch().changePending()
        || detector.isPending()
        || source.watch().changePending()
        || (agent != null && agent.changePending());
  }

  /** Whether this part lacks just a file that {@code join} makes. */
  boolean awaitsJoin(WatchedFiles<?> part) {
    if (agent != null && part.equals(agent.tokens())) {
      return Files.notExists(agent.file());
    }
    Optional<Path> file = part.equals(caller) ? config.secretFile() : config.connectionFile();
    return !config.isSnapshot() && file.filter(Files::notExists).isPresent();
  }

  List<ClusterFileError> errors(AgentTokenOwners agentTokens) {
    List<ClusterFileError> errors = new ArrayList<>();
    errors.addAll(errorsOf(ClusterFileError.Part.AUTH, caller));
    errors.addAll(errorsOf(ClusterFileError.Part.SOURCE, source));
    if (agent != null) {
      errors.addAll(errorsOf(ClusterFileError.Part.AGENT, agent.tokens()));
      agent
          .conflict(agentTokens)
          .ifPresent(
              conflict ->
                  errors.add(new ClusterFileError(ClusterFileError.Part.AGENT, conflict, false)));
    }
    return errors;
  }

  private static List<ClusterFileError> errorsOf(
      ClusterFileError.Part part, WatchedFiles<?> files) {
    return files.errors().stream()
        .map(error -> new ClusterFileError(part, error, files.isStale()))
        .toList();
  }

  boolean isComplete() {
    return all().stream().allMatch(part -> part.value() != null);
  }

  List<WatchedFiles<?>> all() {
    return agent == null ? List.of(caller, source) : List.of(caller, source, agent.tokens());
  }
}
