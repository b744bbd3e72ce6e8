package dev.fleetgate.policies.model.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.RandomValues;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommonJsonReaderTest {
  private static final String SAMPLE =
      """
      {"a": [0, -0, 12, -3.50, 1e3, 2E-2, 999999999999999999], "k:{\\"n\\":1}": {".": {}},
       "é€😀": "\\u003c\\u20AC\\n\\/\\\\", "a": [true, false, null, [], ""], "": {"b": 1, "c": 2}}
      """;

  private final SharedKeys keys = new SharedKeys(1);

  @Test
  void readsWhatJacksonReadsWithOwnAndWithSharedKeys() {
    RandomValues values = new RandomValues(new Random(24));
    int read = 0;
    for (int i = 0; i < 1000; i++) {
      Value value = values.value(3);
      byte[] json = i % 2 == 0 ? Json.bytes(value) : Json.indented(value).getBytes(UTF_8);
      for (int round = 0; round < 3; round++) {
        read += agreesOrDeclines(json) ? 1 : 0;
      }
    }
    assertThat(read).isGreaterThan(1500);
  }

  @Test
  void acceptsNoDamagedDocumentThatJacksonRefusesOrReadsOtherwise() {
    byte[] sample = SAMPLE.getBytes(UTF_8);
    assertThat(agreesOrDeclines(sample)).isTrue();
    byte[] noise = "\"\\{}[],:.-+eEu0189tfn/ \t\n\0\37\177\200\303\355\377".getBytes(ISO_8859_1);
    for (int at = 0; at < sample.length; at++) {
      assertThat(agreesOrDeclines(Arrays.copyOf(sample, at))).isEqualTo(at == sample.length - 1);
      for (byte other : noise) {
        byte[] changed = sample.clone();
        changed[at] = other;
        agreesOrDeclines(changed);
      }
      byte[] shorter = Arrays.copyOf(sample, sample.length - 1);
      System.arraycopy(sample, at + 1, shorter, at, shorter.length - at);
      agreesOrDeclines(shorter);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "01",
        "-",
        "1.",
        "1e",
        "1e999",
        "9223372036854775808",
        "1 2",
        "1\0",
        "truer",
        "[1,]",
        "{\"a\":1,}",
        "{\"a\\",
        "\"\\ud83d\"",
        "\ufeff{}"
      })
  void leavesToJackson(String json) {
    assertThat(read(json)).isNull();
  }

  @Test
  void stopsAtTheSameDepth() {
    for (int depth : List.of(Json.MAX_DEPTH, Json.MAX_DEPTH + 1)) {
      String lists = "[".repeat(depth) + "]".repeat(depth);
      String maps = "{\"a\":".repeat(depth - 1) + "{}" + "}".repeat(depth - 1);
      for (String json : List.of(lists, maps)) {
        assertThat(agreesOrDeclines(json.getBytes(UTF_8))).isEqualTo(depth == Json.MAX_DEPTH);
      }
    }
  }

  @Test
  void keysWithEqualHashesStayApart() {
    for (int round = 0; round < 3; round++) {
      for (String json : List.of("{'Aa':1,'BB':2}", "{'BB':1,'Aa':2}", "{'Aa':1,'Aa':2}")) {
        assertThat(agreesOrDeclines(json.replace('\'', '"').getBytes(UTF_8))).isTrue();
      }
    }
  }

  @Test
  void recurringKeysAreInternedEvenAfterAFloodOfOthers() {
    for (int i = 0; i < 20 * SharedKeys.SLOTS; i++) {
      read("{\"flood" + i + "\":0}");
    }
    String json = "{\"spec\":1,\"kind\":2}";
    assertThat(map(json).keyAt(0)).isNotSameAs("spec");
    assertThat(map(json).keyAt(0)).isSameAs("spec");
  }

  @Test
  void aSharedIndexFindsAndSortsAsAScanDoes() {
    for (int size = 1; size <= KeyIndex.MAX_COMPACT + 2; size++) {
      String json =
          IntStream.range(0, size)
              .mapToObj(i -> "\"k" + i * 7 % 37 + "\":" + i)
              .collect(Collectors.joining(",", "{", "}"));
      MapValue plain = map(json);
      MapValue shared = map(json);
      for (int i = 0; i < 40; i++) {
        assertThat(shared.positionOf("k" + i)).isEqualTo(plain.keys().indexOf("k" + i));
      }
      assertThat(IntStream.range(0, size).mapToObj(i -> shared.keyAt(shared.positionOfRank(i))))
          .containsExactlyElementsOf(plain.keys().stream().sorted().toList());
    }
  }

  private MapValue map(String json) {
    return (MapValue) requireNonNull(read(json));
  }

  private @Nullable Value read(String json) {
    return CommonJsonReader.read(json.getBytes(UTF_8), keys, null);
  }

  /** False if it declines. The text shows the order of keys too. */
  private boolean agreesOrDeclines(byte[] json) {
    Value read = CommonJsonReader.read(json, keys, null);
    if (read != null) {
      Value expected = Json.parseWithJackson(json);
      assertThat(read).isEqualTo(expected).hasToString(expected.toString());
    }
    return read != null;
  }
}
