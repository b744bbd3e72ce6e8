package dev.fleetgate.policies.model.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReadLogTest {
  @Test
  void aWatchedValueEqualsItsOriginalAndComparingItReadsNoPart() {
    Value original = Json.parse("{\"a\": [{\"b\": 1}], \"c\": null}");
    ReadLog log = new ReadLog();
    Value watched = log.watch("x", original);
    assertThat(watched.equals(original) && original.equals(watched)).isTrue();
    assertThat(watched.hashCode()).isEqualTo(original.hashCode());
    assertThat(log.reads()).containsExactly(new ReadLog.ValueRead("x", original));
  }

  @Test
  void aChangedCopyHasItsNewValuesAndIsStillWatched() {
    ReadLog log = new ReadLog();
    MapValue watched = (MapValue) log.watch("x", Json.parse("{\"a\": 1, \"b\": 2, \"c\": 3}"));
    assertThat(watched.at("a")).isEqualTo(IntValue.of(1));
    assertThat(watched.get("d")).isNull();
    MapValue changed = watched.with("a", IntValue.of(4)).with("d", IntValue.of(5));
    assertThat(Stream.of("a", "d", "b").map(changed::at))
        .containsExactly(IntValue.of(4), IntValue.of(5), IntValue.of(2));
    assertThat(log.reads())
        .extracting(ReadLog.ValueRead::path)
        .containsExactly("x.a", "x.d", "x.b");
  }

  @Test
  void theLogHoldsExactlyTheEndOfAnyWalk() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      Value plain = map(random, 4);
      ReadLog log = new ReadLog();
      Value watched = log.watch("x", plain);
      StringBuilder path = new StringBuilder("x");
      while (plain instanceof MapValue map && watched instanceof MapValue copy) {
        String key = "k" + random.nextInt(4);
        path.append('.').append(key);
        plain = map.get(key);
        watched = copy.get(key);
        if (plain instanceof ListValue list && watched instanceof ListValue items) {
          int index = random.nextInt(list.size());
          path.append('[').append(index).append(']');
          plain = list.get(index);
          watched = items.get(index);
        }
      }
      assertThat(log.reads())
          .as("seed %d", seed)
          .containsExactly(new ReadLog.ValueRead(path.toString(), plain));
    }
  }

  private static MapValue map(Random random, int depth) {
    MapValue.Builder map = MapValue.builder();
    for (int key = 0; key < 3; key++) {
      map.put(
          "k" + key,
          switch (depth == 0 ? 0 : random.nextInt(3)) {
            case 0 -> new IntValue(random.nextInt());
            case 1 -> map(random, depth - 1);
            default -> ListValue.of(map(random, depth - 1), map(random, depth - 1));
          });
    }
    return map.build();
  }
}
