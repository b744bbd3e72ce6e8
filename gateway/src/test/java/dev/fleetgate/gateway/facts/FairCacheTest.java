package dev.fleetgate.gateway.facts;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import java.time.Duration;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairCacheTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private long now;
  private final FairCache<String, Integer> cache =
      new FairCache<>(
          100,
          new Ticker() {
            @Override
            public long read() {
              return now;
            }
          });

  @Test
  void endlessKeysDisplaceOnlyTheirOwnersUnusedEntries() {
    IntStream.range(0, 40).forEach(i -> cache.put("quiet" + i, i, "quiet", 1, HOUR));
    cache.put("popular", 1, "busy", 1, HOUR);
    for (int i = 0; i < 10_000; i++) {
      cache.put("busy" + i, i, "busy", 1, HOUR);
      assertThat(cache.get("popular")).isEqualTo(1);
    }
    assertThat(IntStream.range(0, 40)).allMatch(i -> i.equals(cache.get("quiet" + i)));
    assertThat(cache.get("busy0")).isNull();
    assertThat(cache.weight()).isEqualTo(100);
  }

  @Test
  void expiredEntriesAreNoAnswerAndMakeRoomFirst() {
    cache.put("old", 1, "small", 30, Duration.ofSeconds(5));
    cache.put("kept", 2, "large", 60, HOUR);
    now += Duration.ofSeconds(5).toNanos();
    assertThat(cache.get("old")).isNull();
    cache.put("new", 3, "large", 40, HOUR);
    assertThat(cache.get("kept")).isEqualTo(2);
    assertThat(cache.get("new")).isEqualTo(3);
  }

  @Test
  void itsWeightIsThatOfItsEntriesAndNeverAboveTheCapacity() {
    Random random = new Random(3);
    for (int i = 0; i < 3000; i++) {
      int size = 1 + random.nextInt(i % 50 == 0 ? 150 : 20);
      cache.put("k" + random.nextInt(30), size, random.nextInt(4), size, HOUR);
      long held =
          IntStream.range(0, 30)
              .mapToObj(k -> cache.get("k" + k))
              .mapToLong(v -> v == null ? 0 : v)
              .sum();
      assertThat(cache.weight()).isEqualTo(held).isLessThanOrEqualTo(100);
    }
  }
}
