package dev.fleetgate.policies.dialect.kyverno.pattern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.policies.RandomValues;
import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResourcePatternTest {
  private static PatternResult match(Value pattern, Value object) {
    return ResourcePattern.compile(pattern, Steps.unlimited()).match(object, Steps.unlimited());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          {a: '>=1Gi & <2Gi | 0'}      ; {a: 1024Mi}                   ; PASS
          {a: '<5'}                    ; {}                            ; PASS
          {a: '!x'}                    ; {}                            ; FAIL /a/
          {a: '1!-10'}                 ; {a: 10}                       ; FAIL /a/
          {a: '1m-2h'}                 ; {a: 90s}                      ; PASS
          {a: '5*'}                    ; {a: 55}                       ; PASS
          {a: '5*'}                    ; {a: 0.5}                      ; PASS
          {a: 5}                       ; {a: '5.0'}                    ; FAIL /a/
          {a: {b: '*'}}                ; {a: {b: null}}                ; FAIL /a/
          {a: x}                       ; {a: [x, z]}                   ; FAIL /a/
          {a: x, b: {'=(c)': x}}       ; {a: z, b: {c: z}}             ; FAIL /b/c/
          {'X(a)': null}               ; {a: null}                     ; FAIL /a/
          {l: [{'(a)': x, b: x}]}      ; {l: [{a: z}, {a: x, b: z}]}   ; FAIL /l/1/b/
          {l: [{'(a)': x, b: x}]}      ; {l: [{a: z}, {}]}             ; SKIP
          {l: [{'<(a)': x}], b: x}     ; {l: [{a: z}, {a: x}], b: z}   ; FAIL /b/
          {l: [{'<(a)': x}], b: x}     ; {l: [{a: z}], b: z}           ; SKIP
          {'^(l)': [{a: x}, {a: z}]}   ; {l: [{a: z}, {a: x}]}         ; PASS
          {'^(l)': [{a: x}]}           ; {l: []}                       ; FAIL /l/
          {'^(l)': [{a: x}], b: x}     ; {b: z}                        ; ERROR
          {'(a)': x, 'X(b)': null}     ; {a: z, b: z}                  ; SKIP
          {a: x}                       ; {a: global anchor mismatch}   ; FAIL /a/
          {'a*': '?*'}                 ; {ab: x}                       ; FAIL /a*/
          {metadata: {labels: {'a*': x}}}        ; {metadata: {labels: {ab: x}}}        ; PASS
          {metadata: {labels: {'=(a*)': x}}}     ; {metadata: {labels: {ab: x, ac: z}}} ; FAIL /metadata/labels/ac/
          {metadata: {labels: {'(a*)': z, b: x}}}; {metadata: {labels: {ab: x, ac: z}}} ; FAIL /metadata/labels/b/
          {metadata: {labels: {'X(a)': null}}}   ; {metadata: {labels: {a: x}}}         ; PASS
          """)
  void givesKyvernosOutcomeAndPath(String pattern, String object, String expected) {
    PatternResult result = match(Yaml.value(pattern), Yaml.value(object));
    assertThat((result.outcome() + " " + result.path()).strip()).isEqualTo(expected);
  }

  @Test
  void reportsMistakesAtLoad() {
    Problems problems = new Problems();
    ResourcePattern.check(
        Yaml.field("{l: [{'+(a)': x}], '^(m)': {}, metadata: {labels: {b: 1}}}", problems));
    assertThat(problems.all())
        .extracting(Problem::message)
        .containsExactlyInAnyOrder(
            "l[0].+(a): the anchor +() is only for mutate rules",
            "^(m): the anchor ^() needs a list with at least one item",
            "metadata.labels.b: is ignored, as in Kyverno, because it is not a string; put it in quotes");
  }

  @Test
  void theOrderOfKeysNeverMatters() {
    RandomValues values = new RandomValues(new Random(3));
    Set<PatternResult.Outcome> seen = EnumSet.noneOf(PatternResult.Outcome.class);
    for (int i = 0; i < 5000; i++) {
      MapValue object = values.map(3);
      Value pattern = anchored(i % 2 == 0 ? object : values.map(3), values.random());
      PatternResult result = match(pattern, object);
      PatternResult again = match(reversed(pattern), reversed(object));
      assertThat(List.of(again.outcome(), again.path(), again.message()))
          .isEqualTo(List.of(result.outcome(), result.path(), result.message()));
      seen.add(result.outcome());
    }
    assertThat(seen).containsExactly(PatternResult.Outcome.values());
  }

  @Test
  @Timeout(60)
  void anyTextIsAPatternThatMatchesItselfAndWhoseAlternativesAddUp() {
    Random random = new Random(5);
    List<String> pieces =
        List.of(
            "&",
            "!",
            "-",
            ">",
            "<",
            "=",
            " ",
            "*",
            "?",
            "(",
            ")",
            "X",
            "1",
            "0",
            ".",
            "9".repeat(20),
            "e",
            "E",
            "Mi",
            "m",
            "h",
            "+",
            "😀",
            "\n");
    Supplier<String> text =
        () ->
            random
                .ints(random.nextInt(7), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
    for (int i = 0; i < 10_000; i++) {
      String left = text.get();
      String right = text.get();
      String value = text.get();
      assertThat(matches(left, left)).isTrue();
      if (!value.equals(left) && !value.equals(right)) {
        String padding = i % 100 == 0 ? " ".repeat(5000) : "";
        assertThat(matches(left + padding + "|" + right, value))
            .as("%s | %s on %s", left, right, value)
            .isEqualTo(matches(left, value) || matches(right, value));
      }
      Anchor anchor = Anchor.parse(left);
      assertThat(anchor == null ? left.strip() : anchor.toString()).isEqualTo(left.strip());
    }
  }

  @Test
  @Timeout(60)
  void hugeQuantitiesCompareExactlyAndQuickly() {
    assertThat(matches(">1", "1." + "0".repeat(1_000_000) + "1")).isTrue();
    assertThat(matches(">1", "1." + "0".repeat(1_000_000))).isFalse();
    assertThat(matches(">1Ei", "9".repeat(1_000_000))).isTrue();
    assertThat(matches(">1Ei", "1234567890123456789e999999999")).isTrue();
  }

  @Test
  void aLargePatternCompilesOnlyItsStartAndStillTestsItsEnd() {
    MapValue.Builder pattern = MapValue.builder();
    MapValue.Builder object = MapValue.builder();
    for (int i = 0; i < 1000; i++) {
      pattern.put("k" + i, "a|".repeat(1000));
      object.put("k" + i, i == 999 ? "b" : "a");
    }
    ResourcePattern compiled = ResourcePattern.compile(pattern.build(), Steps.atMost(200_000));
    assertThat(compiled.match(object.build(), Steps.unlimited()).path()).isEqualTo("/k999/");
  }

  @Test
  void aLongListIsPaidFor() {
    ResourcePattern pattern =
        ResourcePattern.compile(Yaml.value("[{'=(a)': x}]"), Steps.unlimited());
    Value items = ListValue.copyOf(Collections.nCopies(10_000, MapValue.EMPTY));
    assertThatThrownBy(() -> pattern.match(items, Steps.atMost(10_000)))
        .isInstanceOf(Steps.Exhausted.class);
  }

  private static boolean matches(String pattern, String value) {
    Steps steps = Steps.atMost(10_000_000);
    return ScalarPattern.compile(new StringValue(pattern), steps)
        .matches(new StringValue(value), steps);
  }

  private static Value anchored(Value value, Random random) {
    if (!(value instanceof MapValue map)) {
      return value instanceof ListValue
          ? ListValue.from(value.items(), item -> anchored(item, random))
          : value;
    }
    MapValue.Builder copy = MapValue.builder();
    Anchor.Type[] types = Anchor.Type.values();
    map.forEach(
        (key, member) ->
            copy.put(
                random.nextBoolean()
                    ? key
                    : new Anchor(types[random.nextInt(types.length)], key).toString(),
                anchored(member, random)));
    return copy.build();
  }

  private static Value reversed(Value value) {
    if (!(value instanceof MapValue map)) {
      return value instanceof ListValue
          ? ListValue.from(value.items(), ResourcePatternTest::reversed)
          : value;
    }
    MapValue.Builder copy = MapValue.builder();
    for (int i = map.size() - 1; i >= 0; i--) {
      copy.put(map.keyAt(i), reversed(map.valueAt(i)));
    }
    return copy.build();
  }
}
