package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** The Job of a CronJob that is due now, and the first Pod of a Job. */
final class JobControllers {
  private static final String INDEX = "batch.kubernetes.io/job-completion-index";
  private static final MapValue INDEX_VARIABLE =
      Edits.set(
          Edits.literal("{'name': 'JOB_COMPLETION_INDEX'}"),
          "valueFrom.fieldRef.fieldPath",
          "metadata.labels['" + INDEX + "']");

  private static final int MAX_GENERATE_NAME_LENGTH = 58;

  /** Stands in for the minutes since 1970, so that a report names the same Job in every run. */
  private static final int SCHEDULED_MINUTE = 30_000_000;

  private JobControllers() {}

  static MapValue job(MapValue cronJob, Instant now) {
    Instant time = now.truncatedTo(ChronoUnit.MINUTES);
    MapValue job =
        Dependents.of(
            cronJob, new ObjectType("batch/v1", "Job"), Edits.get(cronJob, "spec.jobTemplate"));
    String name = StoredObjects.name(cronJob) + "-" + SCHEDULED_MINUTE;
    return Edits.put(
        Edits.set(job, "metadata.name", name),
        Edits.ANNOTATIONS,
        "batch.kubernetes.io/cronjob-scheduled-timestamp",
        time.toString());
  }

  /** None if another controller manages the Job. */
  static List<MapValue> pods(MapValue job) {
    String manager = Edits.get(job, "spec.managedBy").text();
    if (!manager.isEmpty() && !manager.equals("kubernetes.io/job-controller")) {
      return List.of();
    }
    MapValue pod =
        Edits.appendIfMissing(
            Dependents.pod(job), "metadata.finalizers", "batch.kubernetes.io/job-tracking");
    if (!Edits.get(job, "spec.backoffLimitPerIndex").isNull()) {
      pod = Edits.put(pod, Edits.ANNOTATIONS, "batch.kubernetes.io/job-index-failure-count", "0");
    }
    boolean indexed = Edits.get(job, "spec.completionMode").text().equals("Indexed");
    return List.of(indexed ? withFirstIndex(pod, StoredObjects.name(job)) : pod);
  }

  private static MapValue withFirstIndex(MapValue written, String job) {
    MapValue pod = Edits.put(written, Edits.ANNOTATIONS, INDEX, "0");
    pod = Edits.put(pod, Edits.LABELS, INDEX, "0");
    pod = Edits.set(pod, "spec.hostname", job + "-0");
    String prefix = Generated.cut(job, MAX_GENERATE_NAME_LENGTH - "-0-".length()) + "-0-";
    return Edits.eachContainer(
        Edits.set(pod, "metadata.generateName", prefix),
        container ->
            container.at("env").items().stream()
                    .anyMatch(variable -> variable.at("name").equals(INDEX_VARIABLE.at("name")))
                ? container
                : Edits.append(container, "env", INDEX_VARIABLE));
  }
}
