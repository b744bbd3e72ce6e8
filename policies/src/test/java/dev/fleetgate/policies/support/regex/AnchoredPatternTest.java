package dev.fleetgate.policies.support.regex;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AnchoredPatternTest {
  private static final List<String> PIECES =
      List.of(
          ("a a b 1 - - \\. \\d \\- \\$ [a-b] [a1-] [\\d.] [-a] ( ( (?: ) ) | | ? * + +"
                  + " [ ] [^a] . $ ^ {2} \\w \\ (?i) é [[:alpha:]] [--1] [+-\\.]")
              .split(" "));

  private final Random random = new Random(1);
  private long steps;

  private String pick(List<String> pieces, int most) {
    return Stream.generate(() -> pieces.get(random.nextInt(pieces.size())))
        .limit(random.nextInt(most + 1))
        .collect(Collectors.joining());
  }

  @Test
  void generatedPatternsMatchAsInRe2AndCostAboutAsMuch() {
    List<String> characters = List.of("a", "a", "b", "1", "-", ".", "$", "\n", "é");
    int matches = 0;
    for (int i = 0; i < 15_000; i++) {
      String source = "^" + pick(PIECES, 7) + "$";
      Regex regex;
      try {
        regex = Regex.compile(source, amount -> {});
      } catch (InvalidRegex invalid) {
        continue;
      }
      for (int j = 0; j < 30 && AnchoredPattern.of(source) != null; j++) {
        String text = pick(characters, 4);
        steps = 0;
        boolean found = regex.matcher(text, amount -> steps += amount).find();
        boolean ours = regex.isFoundIn(text, amount -> steps -= amount);
        assertThat(ours).as("%s on %s", source, text).isEqualTo(found);
        assertThat(steps).as("%s on %s", source, text).isBetween(-6L, 6L);
        matches += found && !text.isEmpty() ? 1 : 0;
      }
    }
    assertThat(matches).isGreaterThan(500);
  }

  @Test
  void aLongTextCostsWhatItDoesInRe2() {
    Regex regex = Regex.compile("^[0-9]+(\\.[0-9]+)?$", amount -> {});
    String text = "1".repeat(10_000);
    assertThat(regex.matcher(text, amount -> steps += amount).find()).isTrue();
    assertThat(regex.isFoundIn(text, amount -> steps -= amount)).isTrue();
    assertThat(steps).isBetween(-6L, 6L);
  }

  @Test
  void aPatternWithMoreStatesThanBitsIsLeftToRe2() {
    for (int length = 62; length <= 65; length++) {
      String text = "a".repeat(length);
      Regex regex = Regex.compile("^" + text + "$", amount -> {});
      assertThat(AnchoredPattern.of("^" + text + "$") == null).isEqualTo(length > 63);
      assertThat(regex.isFoundIn(text, amount -> {})).isTrue();
      assertThat(regex.isFoundIn(text + "a", amount -> {})).isFalse();
    }
  }
}
