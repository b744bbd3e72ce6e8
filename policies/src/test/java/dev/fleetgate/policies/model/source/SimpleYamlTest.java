package dev.fleetgate.policies.model.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SimpleYamlTest {
  private static final int ROUNDS = Integer.getInteger("yaml.rounds", 5000);
  private static final List<String> SAMPLES =
      List.of(
          """
          # comment
          ---
          a: b c # d
          'k''s': "x\\"y\\n"
          list:
          - 1
          - n: -2.5
            m:

            o:
              - - yes
                - ~
          ---
          {"a":[1,{"b":null}], c: [d e, 'f'], g: {}}
          """,
          "a:\n  b: http://c#d\n  e:\n    f\ng: [h, -i]\n",
          "- a\n- b: c\n  d: e\n-   f\n");
  private static final List<String> PIECES =
      List.of(
          " ", "  ", "\n", "\n  ", "- ", "-", ":", ": ", "#", " #", "'", "\"", "\\", ",", "[", "]",
          "{", "}", "?", "&a ", "*a", "!", "|", ">", "%", "---", "...", "<<", "a", "0", "\t", "\r");

  private static String describe(SourceNode node) {
    StringBuilder text = new StringBuilder(node.value() + "@" + node.line());
    text.append('/').append(node.linesOfText().applyAsInt(2)).append('(');
    node.members().forEach((key, member) -> text.append(key).append('=').append(describe(member)));
    node.items().forEach(item -> text.append(describe(item)));
    return text.append(')').toString();
  }

  private static List<String> describe(List<SourceNode> documents) {
    return documents.stream()
        .filter(document -> !document.value().isNull())
        .map(SimpleYamlTest::describe)
        .toList();
  }

  /** False if the text is not simple. */
  private static boolean agrees(String text) {
    List<SourceNode> simple = SimpleYaml.parse(text);
    if (simple == null) {
      return false;
    }
    Problems problems = new Problems();
    try {
      assertThat(describe(simple))
          .as(text)
          .isEqualTo(describe(YamlNodes.parseAny(text, "file", problems)));
    } catch (RuntimeException invalid) {
      throw new AssertionError("it accepts " + text, invalid);
    }
    assertThat(problems.all()).as(text).isEmpty();
    return true;
  }

  @Test
  void readsWhatToolsGenerate() {
    assertThat(SAMPLES).allMatch(SimpleYamlTest::agrees);
  }

  @Test
  void whateverItAcceptsHasTheValuesAndLinesThatSnakeYamlGives() {
    Random random = new Random(1);
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
      StringBuilder text = new StringBuilder(SAMPLES.get(round % SAMPLES.size()));
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(text.length() + 1);
        String piece = random.nextInt(4) == 0 ? "" : PIECES.get(random.nextInt(PIECES.size()));
        text.replace(at, at + random.nextInt(3), piece);
      }
      accepted += agrees(text.toString()) ? 1 : 0;
    }
    assertThat(accepted).isGreaterThan(ROUNDS / 20);
  }

  @Test
  void leavesDeepNestingToSnakeYaml() {
    assertThat(SimpleYaml.parse("[".repeat(100_000))).isNull();
    assertThat(SimpleYaml.parse("- ".repeat(100_000) + "a")).isNull();
  }
}
