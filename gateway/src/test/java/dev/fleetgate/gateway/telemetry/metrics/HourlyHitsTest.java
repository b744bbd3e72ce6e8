package dev.fleetgate.gateway.telemetry.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Range;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HourlyHitsTest {
  private static HourlyHits.Key key(String cluster, int namespace) {
    return new HourlyHits.Key(Instant.EPOCH, cluster, "n" + namespace, "set", "", "policy", "deny");
  }

  @Test
  void onlyANameThatCouldOutgrowAKeyIsCut() {
    String longest = "p".repeat(253) + "/" + "b".repeat(253);
    assertThat(HourlyHits.bounded(longest)).isEqualTo(longest);
    assertThat(List.of("x".repeat(9000), "€".repeat(500)))
        .allMatch(name -> HourlyHits.bounded(name).getBytes(UTF_8).length < 600);
  }

  @Test
  void aClusterWithEndlessNamespacesLosesOnlyItsOwnHits() {
    HourlyHits hits = new HourlyHits(InstantSource.system());
    IntStream.range(0, 60_000)
        .forEach(i -> hits.add(key("greedy", i), Instant.EPOCH.plusSeconds(i)));
    hits.add(key("quiet", 0), Instant.EPOCH);
    hits.add(key("greedy", 0), Instant.EPOCH);

    assertThat(hits.take())
        .hasSize(HourlyHits.MAX_COUNTERS / 2 + 1)
        .containsEntry(key("quiet", 0), 1L)
        .containsEntry(key("greedy", 0), 2L);
    assertThat(hits.takeLost())
        .isEqualTo(
            Map.of(
                "greedy",
                Range.closed(
                    Instant.ofEpochSecond(HourlyHits.MAX_COUNTERS / 2),
                    Instant.ofEpochSecond(59_999))));
    assertThat(hits.isEmpty()).isTrue();
  }
}
