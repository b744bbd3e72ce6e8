package dev.fleetgate.policies.language.jmespath;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Seeded. {@code -Djmespath.seed} and {@code -Djmespath.mutants} widen the search. */
class JmesPathFuzzTest {
  private static final int MUTANTS = Integer.getInteger("jmespath.mutants", 5000);
  private static final String PIECES = "[]{}()|&!<>=.,:*@?`'\"\\-+^$0179exT é\ud83d";

  private final Random random = new Random(Long.getLong("jmespath.seed", 1));

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private String mutate(String source, List<String> others) {
    StringBuilder text = new StringBuilder(source);
    for (int edits = random.nextInt(3); edits >= 0; edits--) {
      int at = random.nextInt(text.length() + 1);
      switch (random.nextInt(4)) {
        case 0 -> text.delete(at, at + 1 + random.nextInt(3));
        case 1 -> text.insert(at, pick(others));
        default -> text.insert(at, PIECES.charAt(random.nextInt(PIECES.length())));
      }
    }
    return text.toString();
  }

  @Test
  void aMutatedExpressionEndsCleanlyAndReadsOnlyThePathsThatItDeclares() throws IOException {
    List<String> sources = JmesPathTest.cases().stream().map(row -> row[0]).toList();
    int evaluated = 0;
    for (int i = 0; i < MUTANTS; i++) {
      String source = mutate(pick(sources), sources);
      String outcome = JmesPathTest.outcome(source, JmesPathTest.DATA);
      if (!outcome.equals("INVALID") && !outcome.equals("LIMIT")) {
        Value declared = keep(JmesPathTest.DATA, List.of(), JmesPath.compile(source).paths());
        assertThat(JmesPathTest.outcome(source, declared)).as(source).isEqualTo(outcome);
        evaluated++;
      }
    }
    assertThat(evaluated).isGreaterThan(MUTANTS / 20);
  }

  private static Value keep(Value value, List<String> at, Set<List<String>> paths) {
    if (paths.contains(at) || !(value instanceof MapValue map)) {
      return value;
    }
    MapValue.Builder kept = MapValue.builder();
    for (String key : map.keys()) {
      List<String> below = Stream.concat(at.stream(), Stream.of(key)).toList();
      if (paths.stream().anyMatch(path -> Collections.indexOfSubList(path, below) == 0)) {
        kept.put(key, keep(map.at(key), below, paths));
      }
    }
    return kept.build();
  }

  @Test
  void everyFunctionEndsCleanlyOnMutatedArguments() {
    List<String> texts =
        List.of(
            "",
            "1.5Gi",
            "1e3",
            "1h2m",
            "2020-01-02T03:04:05+01:00",
            "Jan _2 06 MST",
            "1.2.3-a",
            ">1.x !2.0.x || 3.0.0",
            "([a-c]{2}|\\d+)[^x]$",
            "${1}",
            "a: &x [1, *x]",
            "{\"a\": [1]}",
            "r.io:1/a:b",
            "YQ==",
            "-----BEGIN CERTIFICATE-----\nMAMCAQE=\n-----END CERTIFICATE-----");
    List<Value> others =
        Json.parse(
                "[0, -1, 2.5, 1e300, -9223372036854775808, null, true, [], [1, 2], [\"1\", \"2m\"], {\"a\": 1}]")
            .items();
    List<JmesPathFunction> functions =
        JmesPathFunctions.all().stream()
            .sorted(Comparator.comparing(JmesPathFunction::name))
            .toList();
    int answered = 0;
    for (int i = 0; i < MUTANTS; i++) {
      JmesPathFunction function = pick(functions);
      List<Value> arguments = new ArrayList<>();
      List<String> references = new ArrayList<>();
      for (JmesPathType type : function.parameters()) {
        references.add(type == JmesPathType.EXPRESSION ? "&@" : "[" + arguments.size() + "]");
        boolean text = type == JmesPathType.STRING || random.nextInt(3) == 0;
        arguments.add(
            text
                ? new StringValue(random.nextBoolean() ? pick(texts) : mutate(pick(texts), texts))
                : pick(others));
      }
      String call = function.name() + "(" + String.join(",", references) + ")";
      try {
        answered +=
            JmesPathTest.outcome(call, ListValue.copyOf(arguments)).equals("INVALID") ? 0 : 1;
      } catch (RuntimeException crash) {
        throw new AssertionError(call + " on " + arguments, crash);
      }
    }
    assertThat(answered).isGreaterThan(MUTANTS / 5);
  }

  @Test
  void addingAndSubtractingAnAmountGivesItBack() {
    JmesPath roundTrip = JmesPath.compile("divide(subtract(add([0], [1]), [1]), [0])");
    for (int i = 0; i < 500; i++) {
      List<String> units =
          pick(List.of(List.of("", "k", "Ki", "Mi", "e3"), List.of("h", "s", "ms", "ns")));
      Value amounts =
          ListValue.ofStrings(
              List.of(
                  (1 + random.nextInt(2000)) + pick(units), random.nextInt(2000) + pick(units)));
      assertThat(roundTrip.search(amounts, JmesPathTest.context()))
          .as("%s", amounts)
          .isEqualTo(IntValue.of(1));
    }
  }
}
