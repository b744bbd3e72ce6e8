package dev.fleetgate.gateway.rollout.state;

import com.google.common.collect.Iterables;
import dev.fleetgate.gateway.config.RolloutSettings;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A rollout as the command, the API and the console show it. */
public final class RolloutReport {
  private RolloutReport() {}

  public static MapValue of(String set, Rollout rollout, Instant now) {
    MapValue.Builder json =
        MapValue.builder()
            .put("set", set)
            .put("state", EnumNames.of(rollout.phase))
            .put("revision", rollout.latest.name())
            .put("lastComplete", rollout.base.name())
            .put("since", rollout.since.truncatedTo(ChronoUnit.SECONDS).toString())
            .putUnlessEmpty("cause", rollout.cause);
    if (rollout.phase.isOpen()) {
      json.put("stage", rollout.trial.stage + 1);
    }
    List<Value> stages =
        IntStream.range(0, rollout.inForce.size())
            .<Value>mapToObj(stage -> stage(rollout, stage))
            .toList();
    json.put("stages", ListValue.copyOf(stages))
        .put("notes", ListValue.ofStrings(notes(rollout, now)));
    if (rollout.phase != RolloutPhase.COMPLETE || !rollout.passed.isEmpty()) {
      StageTrial trial = rollout.trial;
      json.put(
          "trial",
          MapValue.builder()
              .put("stage", trial.stage + 1)
              .put("observedSeconds", trial.observed.toSeconds())
              .putAll(trial.evidence.describe())
              .build());
    }
    return json.build();
  }

  private static MapValue stage(Rollout rollout, int position) {
    RolloutSettings.Stage stage = rollout.settings.stages().get(position);
    Revision revision = rollout.inForce.get(position);
    String state = revision.hasSameFiles(rollout.latest) ? "in_force" : "waiting";
    Map<String, Integer> byShard = new HashMap<>();
    rollout
        .participants
        .serving(position)
        .forEach(each -> byShard.merge(each.shard(), each.clusters().get(position), Math::max));
    return MapValue.builder()
        .put("stage", position + 1)
        .put("clusterSelector", stage.clusterSelector().query())
        .put("clusters", byShard.values().stream().mapToInt(Integer::intValue).sum())
        .put("trialSeconds", stage.trial().toSeconds())
        .put("revision", revision.name())
        .put(
            "state",
            rollout.phase.isOpen() && rollout.trial.stage == position
                ? EnumNames.of(rollout.phase)
                : state)
        .putUnlessEmpty("result", rollout.passed.getOrDefault(position, ""))
        .build();
  }

  private static List<String> notes(Rollout rollout, Instant now) {
    List<String> notes = new ArrayList<>();
    if (!rollout.hasLiveReplica(now)) {
      notes.add("No replica is reporting to the database, so the rollout is paused.");
    }
    long others =
        rollout.participants.live().stream()
            .filter(each -> !each.digest().equals(rollout.latest.digest()))
            .count();
    if (others > 0) {
      notes.add(
          "Replicas whose own files are another revision, or have errors: "
              + others
              + ". They follow this rollout all the same.");
    }
    for (String policy : Iterables.limit(rollout.trial.evidence.unseenPolicies(), 20)) {
      notes.add("The trial saw no request for the changed policy " + policy + ".");
    }
    return notes;
  }
}
