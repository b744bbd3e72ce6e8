package dev.fleetgate.policies.language.rego;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.language.rego.eval.RegoCache;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each evaluation reads its own time, whatever the compiler folds or a shelf keeps. */
class ClockTest {
  private static final Value INPUT =
      Json.parse("{\"parameters\": {\"offsets\": [0]}, \"review\": {\"offsets\": [0]}}");

  private final RegoCache cache = new RegoCache();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "found contains time.now_ns()",
        "found contains t if time.now_ns(t)",
        "now := time.now_ns() + 1 - 1\nfound contains now",
        "now(_) := time.now_ns()\nfound contains now(1)",
        "found contains max([time.now_ns(), 0])",
        "found contains t if { some n in input.parameters.offsets; t := time.now_ns() + n }",
        "found contains t if { some n in input.review.offsets; t := time.now_ns() + n }",
        "found := {t | some n in input.parameters.offsets; t := time.now_ns() + n}",
        "found := {t | some t in [time.now_ns() | some _ in input.review.offsets]}",
        "found contains t if t := time.now_ns() with input as 1",
        "found contains t if { 5 == time.now_ns() with time.now_ns as 5; t := time.now_ns() }"
      })
  void noValueOutlivesTheEvaluationThatReadTheClock(String rules) {
    RegoProgram program = compile(rules);

    assertThat(at(program, Instant.ofEpochSecond(1_900_000_000, 7)))
        .containsExactly(IntValue.of(1_900_000_000_000_000_007L));
    assertThat(at(program, Instant.ofEpochSecond(3))).containsExactly(IntValue.of(3_000_000_000L));
  }

  @Test
  void theClockStandsStillDuringAnEvaluation() {
    RegoProgram program = compile("found := {time.now_ns() | some _ in numbers.range(1, 5000)}");

    assertThat(at(program, Instant.ofEpochSecond(0, 9))).containsExactly(IntValue.of(9));
  }

  private static RegoProgram compile(String rules) {
    RegoCompilation compilation =
        RegoProgram.compile("package p\n" + rules, List.of(), Syntax.V1, "found", "inventory");
    assertThat(compilation).isInstanceOf(RegoCompilation.Compiled.class);
    return ((RegoCompilation.Compiled) compilation).program();
  }

  private List<Value> at(RegoProgram program, Instant now) {
    RegoResult result =
        program.evaluate(
            INPUT,
            reference -> null,
            HostFunctions.NONE,
            member -> cache,
            FactReader.onlyTime(now),
            Steps.unlimited());
    return ((RegoResult.Members) result).values();
  }
}
