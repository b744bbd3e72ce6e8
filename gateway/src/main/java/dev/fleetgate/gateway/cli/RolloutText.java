package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.decisions.trial.TrialCount;
import dev.fleetgate.gateway.decisions.trial.TrialEvidence;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a rollout for people. */
final class RolloutText {
  private RolloutText() {}

  static List<String> lines(Value rollout) {
    List<String> lines = new ArrayList<>();
    String stage = rollout.at("stage").isNull() ? "" : " in stage " + text(rollout, "stage");
    lines.add(
        "Policy set %s, revision %s: %s%s since %s"
            .formatted(
                text(rollout, "set"),
                text(rollout, "revision"),
                words(rollout),
                stage,
                text(rollout, "since")));
    if (!rollout.at("cause").isNull()) {
      lines.add("  " + text(rollout, "cause"));
    }
    lines.add("");
    TextTable stages = new TextTable("STAGE", "SELECTOR", "CLUSTERS", "TRIAL", "IN FORCE", "STATE");
    for (Value each : rollout.at("stages").items()) {
      String selector = text(each, "clusterSelector");
      stages.add(
          text(each, "stage"),
          selector.isEmpty() ? "all others" : selector,
          text(each, "clusters"),
          text(each, "trialSeconds") + "s",
          text(each, "revision"),
          words(each));
    }
    lines.addAll(stages.lines());
    rollout.at("stages").items().stream()
        .filter(each -> !each.at("result").isNull())
        .forEach(each -> lines.add("Stage " + text(each, "stage") + ": " + text(each, "result")));
    if (!rollout.at("trial").isNull()) {
      addTrial(rollout.at("trial"), lines);
    }
    rollout.at("notes").items().forEach(note -> lines.add(note.text()));
    return lines;
  }

  private static void addTrial(Value trial, List<String> lines) {
    lines.add("");
    lines.add(
        "Trial in stage %s, observed for %ss:"
            .formatted(text(trial, "stage"), text(trial, "observedSeconds")));
    for (TrialCount type : TrialCount.values()) {
      long count = TrialEvidence.number(trial.at("counts").at(type.key()));
      if (count > 0 || type == TrialCount.REQUESTS || type == TrialCount.NEW_DENIALS) {
        lines.add("  " + EnumNames.of(type).replace('_', ' ') + ": " + count);
      }
      trial.at("examples").items().stream()
          .filter(each -> text(each, "type").equals(type.key()))
          .forEach(each -> lines.add("    " + example(each)));
    }
  }

  private static String example(Value example) {
    String namespace = text(example, "namespace");
    String user = text(example, "user");
    String object =
        String.join(
            " ",
            text(example, "operation"),
            text(example, "kind"),
            (namespace.isEmpty() ? "" : namespace + "/") + text(example, "name"),
            user.isEmpty() ? "" : "by " + user);
    return Stream.of(
            text(example, "cluster"),
            object.strip(),
            text(example, "policy"),
            text(example, "message"))
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining("  "));
  }

  private static String words(Value row) {
    return text(row, "state").replace('_', ' ');
  }

  private static String text(Value row, String key) {
    return row.at(key) instanceof IntValue number
        ? Long.toString(number.value())
        : row.at(key).text();
  }
}
