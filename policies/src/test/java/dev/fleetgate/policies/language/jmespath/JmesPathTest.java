package dev.fleetgate.policies.language.jmespath;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.io.Resources;
import dev.fleetgate.policies.language.jmespath.JmesPathException.Reason;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.support.budget.Steps;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class JmesPathTest {
  static final Value DATA =
      Json.parse(
          """
      {"m": {"b": "x", "a": 1}, "z": null, "s": "text", "n": [3, 1, 2],
       "l": [{"a": 1}, {"b": 2}, null, {"a": 3}]}""");
  static final FactReader CLOCK = FactReader.onlyTime(Instant.parse("2030-01-02T03:04:05Z"));

  static JmesPathContext context() {
    return new JmesPathContext(Steps.unlimited(), CLOCK);
  }

  /** Each is an expression and what it gives. */
  static List<String[]> cases() throws IOException {
    return Resources.readLines(Resources.getResource("jmespath/cases.txt"), UTF_8).stream()
        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
        .map(line -> line.split(" => ", 2))
        .toList();
  }

  static String outcome(String expression, Value data) {
    try {
      return Json.text(JmesPath.compile(expression).search(data, context()));
    } catch (JmesPathException failure) {
      return failure.reason().name();
    }
  }

  @TestFactory
  Stream<DynamicTest> givesTheListedResults() throws IOException {
    assertThat(cases()).isNotEmpty();
    return cases().stream()
        .map(row -> dynamicTest(row[0], () -> assertThat(outcome(row[0], DATA)).isEqualTo(row[1])));
  }

  @Test
  void refusesDeepAndLongExpressions() {
    for (String source :
        List.of(
            "(".repeat(300) + "s" + ")".repeat(300),
            "!".repeat(9000) + "s",
            "s" + ".a".repeat(9000),
            "(".repeat(99) + "s" + (".a".repeat(99) + ")").repeat(99),
            "'" + "a".repeat(JmesPath.MAX_LENGTH) + "'")) {
      assertThat(outcome(source, DATA)).isEqualTo("LIMIT");
    }
    assertThat(outcome("z || ".repeat(200) + "s", DATA)).isEqualTo("\"text\"");
  }

  @Test
  void noProjectionForgivesALimit() {
    String doubling = "s" + " | join('', [@, @])".repeat(40);
    assertThat(outcome("[" + doubling + "][]", DATA)).isEqualTo("LIMIT");
    assertThat(outcome("parse_json(@)[?a]", new StringValue("[".repeat(300) + "]".repeat(300))))
        .isEqualTo("LIMIT");
  }

  @Test
  void paysStepsForAValueThatSharesItsParts() {
    JmesPath huge = JmesPath.compile("s" + " | [@, @]".repeat(60) + " | @ == @");
    assertThatThrownBy(() -> huge.search(DATA, new JmesPathContext(Steps.atMost(100_000), CLOCK)))
        .isInstanceOf(Steps.Exhausted.class);
  }

  @Test
  void memoryThatNoResultHoldsIsGivenBack() {
    JmesPathContext context = context();
    Value text = new StringValue("a".repeat(1 << 20));
    JmesPath length = JmesPath.compile("length(join('', [@, @]))");
    JmesPath kept = JmesPath.compile("join('', [@, @])");
    for (int i = 0; i < 40; i++) {
      assertThat(length.search(text, context)).isEqualTo(IntValue.of(2 << 20));
    }
    assertThatThrownBy(() -> IntStream.range(0, 40).forEach(i -> kept.search(text, context)))
        .isInstanceOfSatisfying(
            JmesPathException.class,
            failure -> assertThat(failure.reason()).isEqualTo(Reason.LIMIT));
  }

  @Test
  void randomTextMatchesItsPatternAndRepeatsInAReplay() {
    String pattern = "(ab|[^a-z]{2,3})-[0-9a-f]{12}x?\\.[[:upper:]]";
    JmesPath twice = JmesPath.compile("[random(@), random(@)]");
    Value first = twice.search(new StringValue(pattern), context());
    assertThat(first.items())
        .doesNotHaveDuplicates()
        .allMatch(text -> text.text().matches(pattern.replace("[[:upper:]]", "[A-Z]")));
    assertThat(twice.search(new StringValue(pattern), context())).isNotEqualTo(first);
  }

  @Test
  void tellsWhatItReads() {
    assertThat(JmesPath.compile("a.b[?c == d].e || f.{g: h.i} | j").paths())
        .containsExactlyInAnyOrder(List.of("a", "b"), List.of("f", "h", "i"));
    assertThat(JmesPath.compile("keys(@)").paths()).containsExactly(List.of());
    assertThat(JmesPath.compile("a[].time_since('', b, '')").readsClock()).isTrue();
    assertThat(JmesPath.compile("time_since('', a, '2020-01-01T00:00:00Z')").readsClock())
        .isFalse();
    assertThat(JmesPath.compile("map(&is_external_url(@), a)").refusals())
        .singleElement()
        .asString()
        .contains("is_external_url");
  }
}
