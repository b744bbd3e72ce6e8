package dev.fleetgate.policies.dialect.kyverno.podsecurity;

import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The body of a rule with {@code validate.podSecurity}. */
public final class PodSecurityRule {
  private static final Pattern VERSION = Pattern.compile("v1\\.(19|[2-9][0-9])");
  private static final Set<String> CONTROLLERS =
      Set.of(
          "DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet");

  /** A check that the Pod fails, with the errors that are not excused yet. */
  private record FailedCheck(PodSecurityCheck check, String reason, List<PodFieldError> errors) {}

  private final String standard;
  private final int version;
  private final List<PodSecurityCheck> checks;
  private final List<PodSecurityExclusion> exclusions;

  private PodSecurityRule(
      String standard,
      int version,
      List<PodSecurityCheck> checks,
      List<PodSecurityExclusion> exclusions) {
    this.standard = standard;
    this.version = version;
    this.checks = checks;
    this.exclusions = exclusions;
  }

  public static PodSecurityRule read(Field body) {
    body.keys("level", "version", "exclude");
    String level = body.get("level").oneOf(List.of("privileged", "baseline", "restricted"));
    if (level.isEmpty() || level.equals("privileged")) {
      body.get("level")
          .warn(
              "is neither baseline nor restricted, so the rule runs the checks of restricted, as in Kyverno");
    }
    List<PodSecurityCheck> checks =
        Stream.of(PodSecurityCheck.values())
            .filter(check -> check.baseline || !level.equals("baseline"))
            .toList();
    List<PodSecurityExclusion> exclusions = new ArrayList<>();
    for (Field item : body.get("exclude").list()) {
      PodSecurityExclusion.read(item)
          .ifPresent(
              exclusion -> {
                exclusions.add(exclusion);
                if (checks.stream().noneMatch(check -> check.control == exclusion.control)) {
                  item.get("controlName").error("is not a control of the level " + level);
                }
              });
    }
    Field version = body.get("version");
    return new PodSecurityRule(
        level + ":" + version.value().text(),
        minorVersion(version),
        checks,
        List.copyOf(exclusions));
  }

  private static int minorVersion(Field field) {
    String text = field.string();
    Matcher version = VERSION.matcher(text);
    if (version.matches()) {
      return Integer.parseInt(version.group(1));
    } else if (!text.isEmpty() && !text.equals("latest")) {
      field.error("must be latest, or a version from v1.19 on, such as v1.32");
    }
    return Integer.MAX_VALUE;
  }

  /** {@code excepted} holds the exclusions of all the exceptions that match the request. */
  public PodSecurityResult evaluate(
      String ruleName, Value object, List<PodSecurityExclusion> excepted, Steps steps) {
    String kind = object.at("kind").text();
    Value spec = object.at("spec");
    PodView pod;
    String specPath;
    if (kind.equals("Pod")) {
      pod = PodView.of(object.at("metadata"), spec, steps);
      specPath = "spec";
    } else if (CONTROLLERS.contains(kind)) {
      pod = PodView.of(spec.at("template").at("metadata"), spec.at("template").at("spec"), steps);
      specPath = "spec.template.spec";
    } else if (kind.equals("CronJob")) {
      // Kyverno reads the Job's annotations here, and not the Pod's.
      Value job = spec.at("jobTemplate");
      pod = PodView.of(job.at("metadata"), job.at("spec").at("template").at("spec"), steps);
      specPath = "spec.jobTemplate.spec.template.spec";
    } else {
      return new PodSecurityResult(
          PodSecurityResult.Outcome.ERROR,
          "Error while getting new resource: could not find correct resource type");
    }
    List<FailedCheck> failed = new ArrayList<>();
    for (PodSecurityCheck check : checks) {
      List<PodFieldError> errors = check.run(pod, version);
      if (!errors.isEmpty()) {
        failed.add(new FailedCheck(check, check.reason(errors), errors));
      }
    }
    if (excusesAll(exclusions, pod, failed)) {
      return PodSecurityResult.PASSED;
    }
    return excusesAll(excepted, pod, failed)
        ? PodSecurityResult.EXCEPTED
        : new PodSecurityResult(
            PodSecurityResult.Outcome.FAIL, message(ruleName, failed, specPath));
  }

  /** Removes what the exclusions excuse, and says whether nothing is left. */
  private boolean excusesAll(
      List<PodSecurityExclusion> excuses, PodView pod, List<FailedCheck> failed) {
    for (FailedCheck failure : failed) {
      pod.steps().take(excuses.size());
      for (PodSecurityExclusion exclusion : excuses) {
        if (exclusion.control == failure.check.control && !failure.errors.isEmpty()) {
          exclusion.excuse(failure.check, version, pod, failure.errors);
        }
      }
    }
    failed.removeIf(failure -> failure.errors.isEmpty());
    return failed.isEmpty();
  }

  private String message(String ruleName, List<FailedCheck> failed, String specPath) {
    StringBuilder text =
        new StringBuilder("Validation rule '")
            .append(ruleName)
            .append("' failed. It violates PodSecurity \"")
            .append(standard)
            .append("\": ");
    for (FailedCheck failure : failed) {
      StringJoiner errors = new StringJoiner(", ");
      for (PodFieldError error : failure.errors) {
        // Kyverno moves the metadata into a template for a Pod too.
        errors.add(
            error.path().replace("spec", specPath).replace("metadata", "spec.template.metadata")
                + error.complaint());
      }
      text.append("(Forbidden reason: ")
          .append(failure.reason)
          .append(", field error list: [")
          .append(errors)
          .append("])");
    }
    return text.toString();
  }
}
