package dev.fleetgate.policies.language.rego;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.language.rego.eval.RegoCache;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs that share a shelf take less time, and give what each would give alone. */
class ReuseTest {
  private static final long PLENTY = 100_000_000;

  private final RegoCache cache = new RegoCache();

  private static RegoProgram program(String rules) {
    RegoCompilation compilation =
        RegoProgram.compile("package p\n" + rules, List.of(), Syntax.V1, "found", "inventory");
    assertThat(compilation).isInstanceOf(RegoCompilation.Compiled.class);
    return ((RegoCompilation.Compiled) compilation).program();
  }

  private static RegoResult alone(RegoProgram program, Value input) {
    return program.evaluate(input, reference -> Sample.INVENTORY, Instant.EPOCH, Steps.unlimited());
  }

  private RegoResult sharing(RegoProgram program, Value input, Steps steps) {
    return program.evaluate(
        input,
        reference -> Sample.INVENTORY,
        HostFunctions.NONE,
        member -> cache,
        FactReader.onlyTime(Instant.EPOCH),
        steps);
  }

  private long stepsOf(String rules, Value input) {
    Steps steps = Steps.atMost(PLENTY);
    assertThat(sharing(program(rules), input, steps)).isEqualTo(alone(program(rules), input));
    return PLENTY - steps.left();
  }

  private static Value numbers(int count) {
    Value list = ListValue.copyOf(IntStream.range(0, count).mapToObj(IntValue::of).toList());
    return MapValue.builder().put("a", list).build();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "found contains count({X | X := input.a[_]})",
        "all_X contains X if X := input.a[_]\nfound contains count(all_X)"
      })
  void theSameCodeUnderOtherNamesRunsOnceForOneInput(String rules) {
    Value input = numbers(1000);
    assertThat(stepsOf(rules.replace("X", "n"), input)).isGreaterThan(1000);
    assertThat(stepsOf(rules.replace("X", "m"), input)).isLessThan(50);
    assertThat(stepsOf(rules.replace("X", "m"), numbers(1001))).isGreaterThan(1000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ~ ",
      textBlock =
          """
          found contains [x | x := input.b[_]]                  ~ found contains {x | x := input.b[_]}
          found contains [k | input.b[k] = v]                   ~ found contains [v | input.b[k] = v]
          found contains [1 | input.a[_]]                       ~ found contains ["1" | input.a[_]]
          found contains [json.marshal(1) | input.a[_]]         ~ found contains [json.marshal(1.0) | input.a[_]]
          found contains [1 | input.f]                          ~ found contains [1 | not input.f]
          found contains [max(input.a) | true]                  ~ found contains [min(input.a) | true]
          found contains [$"b{input.s}" | true]                 ~ found contains [$"{input.s}b" | true]
          found contains [is_set([input.s]) | true]             ~ found contains [is_set({input.s}) | true]
          found contains [1 | every k, v in input.a { k < v }]  ~ found contains [1 | every k, v in input.a { v < k }]
          found contains [f | input.a]; f := 1                  ~ found contains [f | input.a]; f := 2
          found contains [f(input.s) | true]; f(_) := 1         ~ found contains [f(input.s) | true]; f(_) := 2
          found contains y if { n := 1; y := [n | input.a] }    ~ found contains y if { n := 2; y := [n | input.a] }
          found contains [x | x := input.a[_]]                  ~ found contains y if { y := [x | x := input.a[_]] with input.a as [7] }
          found contains [max(input.a) | true]                  ~ found contains y if { y := [max(input.a) | true] with max as min }
          """)
  void codeThatOnlyLooksAlikeIsNotMixedUp(String first, String second) {
    List<RegoProgram> programs =
        Stream.of(first, second).map(rules -> program(rules.replace("; f", "\nf"))).toList();
    assertThat(programs)
        .map(program -> sharing(program, Sample.INPUT, Steps.unlimited()))
        .doesNotHaveDuplicates()
        .isEqualTo(programs.stream().map(program -> alone(program, Sample.INPUT)).toList());
  }

  @Test
  void aReusedValueCountsAgainstTheBudget() {
    RegoProgram program =
        program(
            """
            costly contains 1 if { some x in input.a; some y in input.a; x + y < 0 }
            found contains n if { some n in input.a; count(costly) == 0 with input.b as n }
            """);
    Value input = numbers(400);
    assertThat(sharing(program, input, Steps.unlimited()))
        .isEqualTo(
            new RegoResult.Failed(
                "the evaluation budget ran out: more than 50000000 steps of work", 0, 0));
  }

  @Test
  void generatedProgramsDoNotDisturbEachOther() {
    Random random = new Random(3);
    List<RegoProgram> programs =
        Stream.generate(() -> ProgramGenerator.generate(random).compile())
            .limit(1500)
            .filter(RegoCompilation.Compiled.class::isInstance)
            .map(compiled -> ((RegoCompilation.Compiled) compiled).program())
            .toList();
    assertThat(programs)
        .hasSizeGreaterThan(500)
        .allSatisfy(
            program ->
                assertThat(sharing(program, Sample.INPUT, Steps.unlimited()))
                    .isEqualTo(alone(program, Sample.INPUT)));
  }
}
