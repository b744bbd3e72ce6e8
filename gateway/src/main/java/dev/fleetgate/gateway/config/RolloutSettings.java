package dev.fleetgate.gateway.config;

import com.google.common.collect.Iterables;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.Value;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code rollout} of a policy set.
 *
 * @param written as the configuration has it
 */
public record RolloutSettings(List<Stage> stages, Value written) {
  private static final int MAX_COUNT = 1_000_000_000;
  private static final int MAX_STAGES = 20;

  /**
   * One stage, and what a revision must show in it.
   *
   * @param approval a revision that has passed waits for a person
   */
  public record Stage(
      LabelSelector clusterSelector,
      Duration trial,
      int maxNewDenials,
      long maxChangedMutations,
      int minRequests,
      boolean approval) {}

  /** Null if the field is missing. */
  public static @Nullable RolloutSettings read(Field field) {
    if (!field.present()) {
      return null;
    }
    List<Field> items = field.keys("stages").get("stages").nonEmptyList();
    if (items.size() > MAX_STAGES) {
      field.get("stages").error("may have " + MAX_STAGES + " stages at most");
    }
    List<Stage> stages = new ArrayList<>();
    for (Field item : items) {
      Stage stage = stage(item);
      if (stages.stream()
          .map(Stage::clusterSelector)
          .anyMatch(earlier -> earlier.isEmpty() || earlier.equals(stage.clusterSelector))) {
        item.error("can have no cluster, as an earlier stage takes all that it selects");
      }
      stages.add(stage);
    }
    return new RolloutSettings(List.copyOf(stages), field.value());
  }

  private static Stage stage(Field item) {
    item.keys(
        "clusterSelector",
        "trial",
        "maxNewDenials",
        "maxChangedMutations",
        "minRequests",
        "approval");
    Field trial = item.get("trial").required();
    Duration time = trial.present() ? Durations.read(trial, Duration.ZERO) : Duration.ZERO;
    return new Stage(
        LabelSelector.read(item.get("clusterSelector")),
        time,
        item.get("maxNewDenials").integer(0, MAX_COUNT, 0),
        item.has("maxChangedMutations")
            ? item.get("maxChangedMutations").integer(0, MAX_COUNT, 0)
            : Long.MAX_VALUE,
        item.get("minRequests").integer(0, MAX_COUNT, 0),
        item.get("approval").flag());
  }

  /** The position of the first stage that selects a cluster, or -1. */
  public int stageOf(Value labels) {
    return Iterables.indexOf(stages, stage -> stage.clusterSelector.matches(labels));
  }

  /** How many of the first stages have the same clusters in both. */
  public int stagesInCommon(RolloutSettings other) {
    int count = 0;
    while (count < Math.min(stages.size(), other.stages.size())
        && stages.get(count).clusterSelector.equals(other.stages.get(count).clusterSelector)) {
      count++;
    }
    return count;
  }
}
