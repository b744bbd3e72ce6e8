package dev.fleetgate.gateway.admin.traffic;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.telemetry.metrics.ClusterMetrics;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TrafficTest {
  private final Metrics metrics = new Metrics();
  private final Map<String, ClusterMetrics> clusters =
      new HashMap<>(Map.of("one", metrics.forCluster("one")));
  private Instant now = Instant.ofEpochSecond(6000);
  private final Traffic traffic = new Traffic(() -> clusters, () -> now);

  private void count(Decision.Verdict verdict) {
    Decision decision =
        new Decision(
            verdict, false, false, new Status(403, ""), "", List.of(), Map.of(), List.of(), null);
    requireNonNull(clusters.get("one")).decided(Phase.VALIDATE, decision, 1);
    traffic.sample();
  }

  private List<ReviewCounts> steps() {
    return requireNonNull(traffic.history().clusters().get("one"));
  }

  @Test
  void countsMoveThroughTheHourAndOutOfIt() {
    Stream.of(Decision.Verdict.values()).forEach(this::count);
    now = now.plusSeconds(120);
    count(Decision.Verdict.ALLOWED);
    assertThat(steps())
        .hasSize(60)
        .endsWith(
            new ReviewCounts(4, 2, 1, 0, 0), ReviewCounts.NONE, new ReviewCounts(1, 0, 0, 0, 0));
    assertThat(traffic.history().start()).isEqualTo(6120 - 59 * 60);
    now = now.plusSeconds(59 * 60);
    assertThat(steps())
        .startsWith(new ReviewCounts(1, 0, 0, 0, 0))
        .containsOnlyOnce(new ReviewCounts(1, 0, 0, 0, 0))
        .doesNotContain(new ReviewCounts(4, 2, 1, 0, 0));
    now = now.plus(Duration.ofDays(400));
    assertThat(steps()).containsOnly(ReviewCounts.NONE);
  }

  @Test
  void aClockThatIsSetBackLosesNothing() {
    count(Decision.Verdict.DENIED);
    now = now.minusSeconds(600);
    count(Decision.Verdict.DENIED);
    assertThat(steps()).endsWith(new ReviewCounts(2, 2, 0, 0, 0));
  }

  @Test
  void aClockThatJumpsAheadAndBackDoesNotFreezeTheSteps() {
    now = now.plus(Duration.ofDays(400));
    count(Decision.Verdict.DENIED);
    now = now.minus(Duration.ofDays(400));
    count(Decision.Verdict.ALLOWED);
    now = now.plusSeconds(60);
    assertThat(steps())
        .endsWith(new ReviewCounts(1, 0, 0, 0, 0), ReviewCounts.NONE)
        .doesNotContain(new ReviewCounts(1, 1, 0, 0, 0));
  }

  @Test
  void aClusterThatComesBackStartsAtZero() {
    count(Decision.Verdict.DENIED);
    requireNonNull(clusters.remove("one")).remove();
    clusters.put("one", metrics.forCluster("one"));
    assertThat(steps()).containsOnly(ReviewCounts.NONE);
    clusters.clear();
    assertThat(traffic.history().clusters()).isEmpty();
  }
}
