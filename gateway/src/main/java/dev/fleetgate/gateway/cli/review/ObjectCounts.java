package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.Collections;
import java.util.List;

/** How many objects of the input pass. One fails if anything that is made for it fails. */
public record ObjectCounts(int objects, int denied, int undecided) {
  static ObjectCounts of(List<List<ReviewResult>> byObject) {
    List<Decision.Verdict> worst = byObject.stream().map(ObjectCounts::worstOf).toList();
    return new ObjectCounts(
        worst.size(),
        Collections.frequency(worst, Decision.Verdict.DENIED),
        Collections.frequency(worst, Decision.Verdict.UNAVAILABLE));
  }

  private static Decision.Verdict worstOf(List<ReviewResult> results) {
    if (results.stream().anyMatch(result -> result.answer().undecided())) {
      return Decision.Verdict.UNAVAILABLE;
    }
    return results.stream().allMatch(result -> result.answer().allowed())
        ? Decision.Verdict.ALLOWED
        : Decision.Verdict.DENIED;
  }

  public MapValue describe() {
    return MapValue.builder()
        .put("objects", objects)
        .put("allowed", objects - denied - undecided)
        .put("denied", denied)
        .put("undecided", undecided)
        .build();
  }

  @Override
  public String toString() {
    return (objects == 1 ? "1 object: " : objects + " objects: ")
        + (objects - denied - undecided)
        + " allowed, "
        + denied
        + " denied"
        + (undecided == 0 ? "" : ", " + undecided + " undecided");
  }
}
