package dev.fleetgate.policies.support.golang;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.policies.support.budget.StepMeter;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class WildcardTest {
  private static final StepMeter FREE = steps -> {};

  @Test
  void agreesWithARegularExpression() {
    Random random = new Random(19);
    String run = "a".repeat(9);
    int matched = 0;
    for (int i = 0; i < 20_000; i++) {
      String glob = text(random, 6, List.of("a", "b", "😀", "*", "*", "?", run));
      String text = text(random, 7, List.of("a", "a", "b", "😀", "\n", run));
      boolean expected = text.matches("(?s)" + glob.replace("?", ".").replace("*", ".*"));
      assertThat(Wildcard.matches(glob, text, FREE)).as("%s on %s", glob, text).isEqualTo(expected);
      assertThat(Wildcard.of(glob).matches(text, FREE))
          .as("%s on %s", glob, text)
          .isEqualTo(expected);
      matched += expected ? 1 : 0;
    }
    assertThat(matched).isGreaterThan(1000);
  }

  @Test
  @Timeout(60)
  void manyStarsAndLongPartsTakeLinearTime() {
    String text = "a".repeat(2_000_000);
    Steps steps = Steps.atMost(1_000_000);
    assertThat(Wildcard.matches("*a".repeat(1000) + "*b*", text, steps::take)).isFalse();
    assertThat(Wildcard.matches("*" + "a".repeat(500_000) + "b*", text + "b", steps::take))
        .isTrue();
  }

  @Test
  void aSearchWithQuestionMarksPaysForEachTry() {
    Steps steps = Steps.atMost(1_000_000);
    assertThatThrownBy(
            () ->
                Wildcard.matches(
                    "*" + "a?".repeat(50_000) + "b*", "a".repeat(1_000_000), steps::take))
        .isInstanceOf(Steps.Exhausted.class);
  }

  private static String text(Random random, int most, List<String> pieces) {
    return random
        .ints(random.nextInt(most + 1), 0, pieces.size())
        .mapToObj(pieces::get)
        .collect(Collectors.joining());
  }
}
