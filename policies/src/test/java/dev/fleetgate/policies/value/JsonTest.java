package dev.fleetgate.policies.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.policies.RandomValues;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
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
