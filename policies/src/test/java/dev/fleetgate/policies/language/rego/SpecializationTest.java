package dev.fleetgate.policies.language.rego;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.policies.language.rego.eval.SharedReview;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.model.value.WithheldException;
import dev.fleetgate.policies.support.budget.Steps;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A specialized program gives what the plain one gives, or leaves the answer to it. The properties
 * rego.seed and rego.programs give other runs.
 */
class SpecializationTest {
  private static final long SEED = Long.getLong("rego.seed", 1);
  private static final int PROGRAMS = Integer.getInteger("rego.programs", 1500);
  private static final long PLENTY = 100_000_000;
  private static final Pattern INPUT = Pattern.compile("(?<!with )\\binput\\.");

  private static final String PROBLEMS =
      """
      found contains name if problems[{"name": name, "list": "a"}]
      problems contains {"name": item.name, "list": list} if item := input.review[list][_]
      """;

  /** One for all programs, so that code which is taken for the same by mistake shows. */
  private final SharedReview sample = new SharedReview(Sample.INPUT);

  private final SharedReview sampleAsBytecode = new SharedReview(Sample.INPUT, 0);

  private int agreed;

  private static RegoProgram program(String rules) {
    RegoCompilation compilation =
        RegoProgram.compile("package p\n" + rules, List.of(), Syntax.V1, "found", "inventory");
    assertThat(compilation).isInstanceOf(RegoCompilation.Compiled.class);
    return ((RegoCompilation.Compiled) compilation).program();
  }

  private static RegoResult plain(RegoProgram program, Value review, Value parameters) {
    Value input = MapValue.builder().put("review", review).put("parameters", parameters).build();
    return program.evaluate(input, reference -> null, Instant.EPOCH, Steps.unlimited());
  }

  private static @Nullable List<Value> specialized(
      RegoProgram program, Value review, Value parameters) {
    SpecializedProgram special = requireNonNull(program.specialize(parameters, Steps.unlimited()));
    List<Value> members = special.evaluate(new SharedReview(review), Steps.unlimited());
    assertThat(special.evaluate(new SharedReview(review, 0), Steps.unlimited())).isEqualTo(members);
    return members;
  }

  /** The steps of the thread, after a check of the answer. */
  private static long stepsOf(String rules, Value review, SharedReview shared, String parameters) {
    RegoProgram program = program(rules);
    Steps steps = Steps.atMost(PLENTY);
    List<Value> members =
        requireNonNull(program.specialize(Json.parse(parameters), Steps.unlimited()))
            .evaluate(shared, steps);
    assertThat(new RegoResult.Members(requireNonNull(members)))
        .isEqualTo(plain(program, review, Json.parse(parameters)));
    return PLENTY - steps.left();
  }

  private static MapValue numbers(int count) {
    Value list = ListValue.copyOf(IntStream.range(0, count).mapToObj(IntValue::of).toList());
    return MapValue.builder().put("a", list).build();
  }

  /** Sends each reference to the input to the review or to the parameters, which are equal. */
  private void compare(Sample given, Random random) {
    String rules =
        INPUT
            .matcher(given.rules())
            .replaceAll(match -> random.nextBoolean() ? "input.review." : "input.parameters.");
    if (new Sample(given.syntax(), rules, given.libraries()).compile()
        instanceof RegoCompilation.Compiled compiled) {
      SpecializedProgram special = compiled.program().specialize(Sample.INPUT, Steps.unlimited());
      List<Value> members = special == null ? null : special.evaluate(sample, Steps.unlimited());
      if (special != null) {
        assertThat(special.evaluate(sampleAsBytecode, Steps.unlimited()))
            .as(rules)
            .isEqualTo(members);
      }
      if (members != null) {
        assertThat(new RegoResult.Members(members))
            .as(rules)
            .isEqualTo(plain(compiled.program(), Sample.INPUT, Sample.INPUT));
        agreed++;
      }
    }
  }

  @Test
  void generatedProgramsGiveThePlainAnswers() {
    Random random = new Random(SEED);
    for (int i = 0; i < PROGRAMS; i++) {
      Sample generated = ProgramGenerator.generate(random);
      String rules = generated.rules().replaceAll(" with input[.\\w]+ as (\\[1, 2]|[\\w\"]+)", "");
      compare(new Sample(generated.syntax(), rules, List.of()), random);
    }
    assertThat(agreed).isGreaterThan(PROGRAMS / 2);
  }

  @Test
  void theLanguageCasesGiveThePlainAnswers() throws IOException {
    Random random = new Random(SEED);
    List<LanguageCase> cases = LanguageCase.readAll();
    cases.forEach(row -> compare(row.sample(), random));
    assertThat(agreed).isGreaterThan(cases.size() / 4);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "found contains input",
        "found contains [k, v] if v := input[k]",
        "found contains object.get(input, \"parameters\", 1).s",
        "found contains object.get(input, \"other\", input.review.s)",
        "found contains f(input)\nf(x) := [x.parameters.n, x.review.s]",
        "found contains input.parameters.a[input.review.n]",
        "found contains x if regex.match(input.parameters.s, input.review.rows[x].k)",
        "all contains r if r := input.review.rows[_]\n"
            + "some_of contains r if { r := all[_]; r.k == input.parameters.s }\n"
            + "found contains [r | r := some_of[_]]",
        "found contains v if p[{\"k\": \"a\", \"v\": v}]\n"
            + "p contains {\"k\": k, \"v\": v} if v := input.review.o[k]\n"
            + "p contains {\"k\": k, \"v\": v} if v := input.review.a[k]\n"
            + "p contains {\"k\": k, \"v\": 7} if {input.review.s}[k]\n"
            + "p contains {\"k\": k, \"k\": \"a\", \"v\": v} if v := input.review.o[k]"
      })
  void theInputIsWholeHoweverItIsRead(String rules) {
    stepsOf(rules, Sample.INPUT, sample, Json.text(Sample.INPUT));
    stepsOf(rules, Sample.INPUT, sampleAsBytecode, Json.text(Sample.INPUT));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "found contains data.inventory.x",
        "found contains time.now_ns()",
        "found contains x if { x := input.review with input.review as 1 }",
        "found contains count(numbers.range(1, input.parameters.n * 100000))"
      })
  void someProgramsStayPlain(String rules) {
    assertThat(program(rules).specialize(Sample.INPUT, Steps.unlimited())).isNull();
  }

  @Test
  void programsStayPlainOnceTheirSetHasUsedItsSteps() {
    RegoProgram program = program(PROBLEMS);
    Steps ofTheSet = Steps.atMost(1000);
    List<Boolean> specialized =
        Stream.generate(() -> program.specialize(MapValue.EMPTY, ofTheSet) != null)
            .limit(100)
            .toList();
    assertThat(specialized).startsWith(true, true).endsWith(false, false);
  }

  @Test
  void workOnTheParametersIsDoneAhead() {
    String rules =
        """
        found contains n if { n := input.review.a[_]; n > size(input.parameters.a) }
        size(list) := count({x | x := list[_]; x >= 0})
        """;
    Value review = numbers(3);
    assertThat(stepsOf(rules, review, new SharedReview(review), Json.text(numbers(300))))
        .isLessThan(50);
  }

  @Test
  void programsShareARuleThatTheirParametersMakeEqual() {
    String rules =
        """
        NAME contains n if { n := input.review.a[_]; not exempt(n) }
        exempt(n) if n == input.parameters.exempt[_]
        found contains count(NAME) + input.parameters.more
        """;
    Value review = numbers(1000);
    SharedReview shared = new SharedReview(review);
    SpecializedProgram first =
        requireNonNull(
            program(rules.replace("NAME", "one"))
                .specialize(Json.parse("{\"exempt\": [1], \"more\": 1}"), Steps.unlimited()));
    assertThat(first.evaluate(shared, Steps.unlimited())).containsExactly(IntValue.of(1000));
    String other = rules.replace("NAME", "other");
    assertThat(stepsOf(other, review, shared, "{\"exempt\": [1], \"more\": 2}")).isLessThan(50);
    assertThat(stepsOf(other, review, shared, "{\"exempt\": [1, 2], \"more\": 2}"))
        .isGreaterThan(1000);
    // Shared code lives only as long as a program has it.
    assertThat(first.evaluate(shared, Steps.atMost(50))).hasSize(1);
  }

  @Test
  void aLoopIsNarrowedToTheKeyThatThePatternWants() {
    Value review =
        Json.parse("{\"a\": [{\"name\": 1}], \"b\": [" + "{\"name\": 2},".repeat(500) + "{}]}");
    assertThat(stepsOf(PROBLEMS, review, new SharedReview(review), "{}")).isLessThan(100);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ~ ",
      textBlock =
          """
          eval_conflict_error ~ found contains f(input.review.a)|f(x) := x[_]
          eval_conflict_error ~ found contains f(input.parameters.a)|f(x) := x[_]
          eval_conflict_error ~ found contains 1 if { p; not input.parameters.s }|p := input.review.a[_]
          eval_conflict_error ~ found contains [p, input.parameters.missing]|p := input.review.a[_]
          eval_conflict_error ~ found contains f(1)|f(_) := x if { x := input.parameters.n; input.review.a[i]; g(i) }|g(1) := input.review.a[_]|g(0) := 1
          MiB of memory       ~ found contains 1 if { input.review.a[_]; input.review.a[_]; numbers.range(input.parameters.n, 99) == [] }
          MiB of memory       ~ found contains 1 if { x := input.review.a[_]; numbers.range(x, 9999); input.parameters.missing != x }
          """)
  void everyErrorIsLeftToThePlainProgram(String error, String rules) {
    RegoProgram program = program(rules.replace('|', '\n'));
    Value review = numbers(400);
    assertThat(plain(program, review, Sample.INPUT).toString()).contains(error);
    assertThat(specialized(program, review, Sample.INPUT)).isNull();
  }

  @Test
  void membersThatNarrowingSkipsStillUseTheBudget() {
    Value item = Json.parse("{\"name\": 2}");
    Value review =
        MapValue.builder().put("b", ListValue.copyOf(Collections.nCopies(700_000, item))).build();
    assertThat(plain(program(PROBLEMS), review, MapValue.EMPTY).toString()).contains("of memory");
    assertThat(specialized(program(PROBLEMS), review, MapValue.EMPTY)).isNull();
  }

  @Test
  void codeTooLongForAClassIsInterpreted() {
    String oneLong = "found contains 1 if { " + "input.review.n == 1; ".repeat(900) + "true }";
    String manyShort = "found contains 1 if input.review.o.a == 2\n".repeat(900);
    for (String rules : List.of(oneLong, manyShort)) {
      assertThat(specialized(program(rules), Sample.INPUT, MapValue.EMPTY))
          .containsExactly(IntValue.of(1));
    }
  }

  @Test
  void codeBecomesBytecodeOnceItHasRunOften() {
    // So much work makes the thread ask, from inside the code, whether it may go on.
    String rules = "found contains count(numbers.range(input.review.n, 20001))";
    SpecializedProgram special =
        requireNonNull(program(rules).specialize(MapValue.EMPTY, Steps.unlimited()));
    StackWalker walker = StackWalker.getInstance(StackWalker.Option.SHOW_HIDDEN_FRAMES);
    List<Boolean> generated = new ArrayList<>();
    for (int run = 0; run < 6; run++) {
      Set<String> classes = new HashSet<>();
      Steps steps =
          Steps.whileTrue(
              () -> {
                walker.forEach(frame -> classes.add(frame.getClassName()));
                return true;
              });
      assertThat(special.evaluate(new SharedReview(Sample.INPUT, 3), steps)).hasSize(1);
      generated.add(classes.stream().anyMatch(name -> name.contains("RegoNode$Generated")));
    }
    assertThat(generated).containsExactly(false, false, true, true, true, true);
  }

  @Test
  void aWithheldValueCannotBeRead() {
    Value review = MapValue.builder().put("data", numbers(1).withheld()).build();
    assertThat(specialized(program("found contains count(input.review.data)"), review, numbers(1)))
        .containsExactly(IntValue.of(1));
    assertThatThrownBy(
            () -> specialized(program("found contains input.review.data.a"), review, numbers(1)))
        .isInstanceOf(WithheldException.class);
  }
}
