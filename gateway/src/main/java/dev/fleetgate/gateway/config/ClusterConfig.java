package dev.fleetgate.gateway.config;

import dev.fleetgate.gateway.files.Folder;
import dev.fleetgate.policies.source.Field;
import dev.fleetgate.policies.value.MapValue;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One item of {@code clusters}.
 *
 * @param ignoreUnavailable its {@code failurePolicy} is Ignore
 * @param timeout for a request that does not bring its own
 */
public record ClusterConfig(
    String name,
    MapValue labels,
    Source source,
    Auth auth,
    boolean ignoreUnavailable,
    boolean observe,
    Duration timeout) {
  private static final List<String> FAILURE_POLICIES = List.of("Fail", "Ignore");
  private static final Duration DEFAULT_STALENESS = Duration.ofMinutes(2);

  /** Where the cluster's state is read. */
  public sealed interface Source {
    record Live(Path kubeconfig, @Nullable String context, Duration maxStaleness)
        implements Source {}

    record Snapshot(Path path) implements Source {}
  }

  /** How a caller proves that it is this cluster. */
  public sealed interface Auth {
    record None() implements Auth {}

    record TokenFile(Path path) implements Auth {}
  }

  static ClusterConfig read(Field field, Folder folder) {
    field.keys(
        "name",
        "labels",
        "kubeconfig",
        "context",
        "snapshot",
        "auth",
        "failurePolicy",
        "maxStaleness",
        "observe",
        "webhook");
    MapValue.Builder labels = MapValue.builder();
    field
        .get("labels")
        .members()
        .forEach((key, value) -> labels.put(key, value.required().string()));
    Field webhook = field.get("webhook").keys("failurePolicy", "timeoutSeconds");
    webhook.get("failurePolicy").oneOf(FAILURE_POLICIES);
    return new ClusterConfig(
        field.get("name").string(),
        labels.build(),
        source(field, folder),
        auth(field.get("auth"), folder),
        field.get("failurePolicy").oneOf(FAILURE_POLICIES).equals("Ignore"),
        field.get("observe").flag(),
        Duration.ofSeconds(webhook.get("timeoutSeconds").integer(1, 30, 10)));
  }

  private static Source source(Field cluster, Folder folder) {
    Field kubeconfig = cluster.get("kubeconfig");
    Field context = cluster.get("context");
    Duration maxStaleness = Durations.read(cluster.get("maxStaleness"), DEFAULT_STALENESS);
    if (kubeconfig.present() == cluster.get("snapshot").present()) {
      cluster.error("needs either a kubeconfig or a snapshot, and not both");
      return new Source.Snapshot(folder.resolve(""));
    }
    if (kubeconfig.present()) {
      return new Source.Live(
          folder.resolve(kubeconfig),
          context.present() ? context.requiredString() : null,
          maxStaleness);
    }
    if (context.present()) {
      context.error("only a kubeconfig has contexts");
    }
    return new Source.Snapshot(folder.resolve(cluster.get("snapshot")));
  }

  private static Auth auth(Field field, Folder folder) {
    if (field.value() instanceof MapValue) {
      return new Auth.TokenFile(folder.resolve(field.keys("tokenFile").get("tokenFile")));
    }
    if (!field.value().text().equals("none")) {
      field.error("must be {tokenFile: FILE}, or the word none to accept any caller");
    }
    return new Auth.None();
  }

  public boolean isSnapshot() {
    return source instanceof Source.Snapshot;
  }
}
