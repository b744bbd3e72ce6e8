package dev.fleetgate.policies.spi.exemption;

import static dev.fleetgate.policies.spi.exemption.ObjectAges.created;

import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.regex.Pattern;

/** Tells the Jobs that a CronJob's controller made from those that only refer to it. */
final class CronJobRuns {
  /** The scheduled time, in minutes since 1970. */
  private static final Pattern MINUTE = Pattern.compile("[0-9]{1,12}");

  /** For the clocks of the API server and the controller, which may differ. */
  private static final long SKEW_SECONDS = 60;

  /** The API server adds these to a Job's template. */
  private static final List<String> JOB_LABELS =
      List.of(
          Workloads.JOB_LABEL,
          "controller-uid",
          "batch.kubernetes.io/job-name",
          "batch.kubernetes.io/controller-uid");

  private CronJobRuns() {}

  /** {@code toCreatePod} says that the Job is about to get another Pod. */
  static boolean include(Value cronJob, Value job, boolean toCreatePod) {
    String prefix = StoredObjects.name(cronJob) + "-";
    String name = StoredObjects.name(job);
    String minute = name.startsWith(prefix) ? name.substring(prefix.length()) : "";
    if (!MINUTE.matcher(minute).matches()
        || (ObjectAges.isKnown(job) && !wasDue(cronJob, job, 60 * Long.parseLong(minute)))) {
      return false;
    }
    // The first Pod comes before the status lists the Job, and the template may change after that.
    Value template = cronJob.at("spec").at("jobTemplate").at("spec").at("template");
    return Templates.equal(template, job.at("spec").at("template"), JOB_LABELS)
        || isActive(cronJob, job)
        || (!toCreatePod && hasFinished(job) && 60 * Long.parseLong(minute) <= lastRun(cronJob));
  }

  /** The controller creates a Job after its time has come, and before it starts a later one. */
  private static boolean wasDue(Value cronJob, Value job, long scheduled) {
    long last = lastRun(cronJob);
    return scheduled >= created(cronJob) - SKEW_SECONDS
        && scheduled <= created(job) + SKEW_SECONDS
        && (scheduled >= last || created(job) <= last + SKEW_SECONDS);
  }

  private static long lastRun(Value cronJob) {
    return ObjectAges.seconds(cronJob.at("status").at("lastScheduleTime"));
  }

  private static boolean isActive(Value cronJob, Value job) {
    Value uid = job.at("metadata").at("uid");
    return cronJob.at("status").at("active").items().stream()
        .anyMatch(reference -> reference.at("uid").equals(uid));
  }

  private static boolean hasFinished(Value job) {
    return job.at("status").at("conditions").items().stream()
        .filter(condition -> condition.at("status").text().equals("True"))
        .anyMatch(condition -> List.of("Complete", "Failed").contains(condition.at("type").text()));
  }
}
