package dev.fleetgate.policies.model.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Sets;
import dev.fleetgate.policies.RandomValues;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JacksonException;

class JsonTest {
  @Test
  void readsBackWhatItWrites() {
    RandomValues values = new RandomValues(new Random(1));
    for (int i = 0; i < 2000; i++) {
      Value value = values.value(4);
      assertThat(Json.parse(Json.bytes(value))).isEqualTo(value);
      assertThat(Json.parse(Json.indented(value))).isEqualTo(value);
    }
  }

  @Test
  void typesNumbersAsKubernetesDoes() {
    assertThat(Json.parse("[1, 1.0, 1e2, 9223372036854775808]"))
        .isEqualTo(
            ListValue.of(
                new IntValue(1),
                new DoubleValue(1),
                new DoubleValue(100),
                new DoubleValue(0x1p63)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{", "[1,", "{} {}", "{\"a\": 1e999}", "{a: 1}", "hunter2"})
  void refusesWhatIsNotOneValueWithoutQuotingIt(String text) {
    assertThatThrownBy(() -> Json.parse(text))
        .isInstanceOfSatisfying(
            JacksonException.class,
            error ->
                assertThat(Json.cause(error)).isNotBlank().doesNotContain("hunter2", "Source"));
  }

  @Test
  void refusesNestingPastTheLimit() {
    assertThat(Json.parse("[".repeat(256) + "]".repeat(256))).isInstanceOf(ListValue.class);
    assertThatThrownBy(() -> Json.parse("[".repeat(257) + "]".repeat(257)))
        .isInstanceOfSatisfying(
            JacksonException.class,
            error -> assertThat(Json.cause(error)).isEqualTo("nesting is deeper than 256 levels"));
  }

  @Test
  void theLaterOfTwoMembersWins() {
    assertThat(Json.text(Json.parse("{\"ab\": 1, \"\": 2, \"ac\": 3, \"ab\": 4, \"\": 5}")))
        .isEqualTo("{\"ab\":4,\"\":5,\"ac\":3}");
  }

  /** The bound on bytes in flight counts on it. */
  @Test
  void aLargeDocumentSharesItsNames() {
    for (int count : List.of(2000, 20_000)) {
      String members =
          IntStream.range(0, count)
              .mapToObj(i -> "{\"a\":0,\"b" + i / 3 + "\":0}")
              .collect(Collectors.joining(",", "[", "]"));
      Set<String> copies = Sets.newIdentityHashSet();
      Json.parse(members).items().forEach(item -> copies.add(((MapValue) item).keyAt(0)));
      // The document's own, and the interned one.
      assertThat(copies).hasSizeBetween(1, 2);
    }
  }

  @Test
  void readsABrokenCharacterAsGoDoes() {
    assertThat(Json.parse(new byte[] {'"', 'a', (byte) 0xff, 'b', '"'}).text())
        .isEqualTo("a\uFFFDb");
  }

  @Test
  void ranksKeysByCodePoint() {
    Random random = new Random(3);
    int[] letters = {'a', 'b', 0xe9, 0xffee, 0x1f600};
    for (int size = 0; size < 40; size++) {
      MapValue.Builder members = MapValue.builder();
      for (int i = 0; i < size; i++) {
        int[] key =
            random.ints(random.nextInt(4), 0, letters.length).map(at -> letters[at]).toArray();
        members.put(new String(key, 0, key.length), i);
      }
      MapValue map = members.build();
      assertThat(IntStream.range(0, map.size()).map(map::positionOfRank).mapToObj(map::keyAt))
          .containsExactlyInAnyOrderElementsOf(map.keys())
          .isSortedAccordingTo(
              Comparator.comparing(key -> key.codePoints().toArray(), Arrays::compare));
    }
  }

  @Test
  void mapsOfAnySizeBehaveAsLinkedHashMaps() {
    Random random = new Random(2);
    MapValue map = MapValue.EMPTY;
    Map<String, Value> model = new LinkedHashMap<>();
    for (int i = 0; i < 3000; i++) {
      String key = "k" + random.nextInt(i < 1500 ? 20 : 60);
      if (random.nextInt(4) == 0) {
        map = map.without(key);
        model.remove(key);
      } else {
        map = map.with(key, new IntValue(i));
        model.put(key, new IntValue(i));
      }
      assertThat(IntStream.range(0, map.size()).mapToObj(map::keyAt))
          .containsExactlyElementsOf(model.keySet());
      String probe = "k" + random.nextInt(60);
      assertThat(map.get(probe)).isEqualTo(model.get(probe));
    }
  }
}
