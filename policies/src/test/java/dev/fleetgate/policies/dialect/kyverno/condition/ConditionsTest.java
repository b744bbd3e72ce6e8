package dev.fleetgate.policies.dialect.kyverno.condition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.RandomValues;
import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConditionsTest {
  private final Steps steps = Steps.unlimited();

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          EQUALS                ; [1, '1']                  ; true
          EQUALS                ; ['1', 1]                  ; false
          EQUALS                ; [1h, 3600]                ; true
          EQUALS                ; [ab, 'a*']                ; true
          EQUALS                ; ['a*', ab]                ; false
          EQUALS                ; ['10', '1*']              ; false
          NOT_EQUALS            ; ['10', '1*']              ; false
          NOT_EQUALS            ; ['10', '']                ; true
          NOT_EQUALS            ; [null, a]                 ; false
          ANY_IN                ; ['a*', [ab]]              ; true
          ANY_IN                ; [[5, 20], 1-10]           ; true
          ANY_IN                ; [1000000, [1000000]]      ; true
          ALL_IN                ; [[a, b], '["a", "b*"]']   ; true
          ALL_NOT_IN            ; [[a, b], [b]]             ; false
          ANY_NOT_IN            ; [[a], 1-10]               ; false
          ANY_NOT_IN            ; [a, '5']                  ; false
          IN                    ; [[1], ['1']]              ; true
          NOT_IN                ; [[a], a]                  ; true
          GREATER_THAN          ; [1.10.0, 1.9.0]           ; true
          GREATER_THAN          ; [1Gi, 1G]                 ; true
          GREATER_THAN          ; [10000000000, 1h]         ; true
          LESS_THAN             ; ['5', 1h]                 ; true
          LESS_THAN_OR_EQUALS   ; ['NaN', 1]                ; false
          DURATION_LESS_THAN    ; [1.9, 1500ms]             ; true
          """)
  void followsTheTypeRules(ConditionOperator operator, String operands, boolean expected) {
    List<Value> pair = Yaml.value(operands).items();
    assertThat(operator.test(pair.get(0), pair.get(1), steps)).isEqualTo(expected);
  }

  @Test
  @Timeout(60)
  void operatorsAreConsistentOnAnyOperands() {
    RandomValues values = new RandomValues(new Random(7));
    for (int i = 0; i < 10_000; i++) {
      Value key = operand(values);
      Value value = operand(values);
      Set<ConditionOperator> holding =
          Stream.of(ConditionOperator.values())
              .filter(operator -> operator.test(key, value, steps))
              .collect(Collectors.toSet());
      assertThat(
              holding.containsAll(List.of(ConditionOperator.EQUALS, ConditionOperator.NOT_EQUALS))
                  || holding.containsAll(
                      List.of(
                          ConditionOperator.LESS_THAN, ConditionOperator.GREATER_THAN_OR_EQUALS)))
          .as("%s and %s", key, value)
          .isFalse();
      if (key instanceof ListValue && value instanceof ListValue) {
        assertThat(holding.contains(ConditionOperator.ANY_IN))
            .isNotEqualTo(holding.contains(ConditionOperator.ALL_NOT_IN));
        assertThat(holding.contains(ConditionOperator.ALL_IN))
            .isNotEqualTo(holding.contains(ConditionOperator.ANY_NOT_IN));
      }
    }
  }

  private static Value operand(RandomValues values) {
    List<String> pieces =
        List.of(
            "[",
            "]",
            "\"",
            ",",
            "1",
            "0",
            "-",
            ".",
            "e",
            "9".repeat(20),
            "m",
            "Gi",
            "*",
            "null",
            "\\",
            "_");
    Random random = values.random();
    return random.nextBoolean()
        ? values.value(2)
        : new StringValue(
            random
                .ints(random.nextInt(6), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining()));
  }

  @Test
  void twoLongListsCostTheirSum() {
    Value names =
        ListValue.ofStrings(IntStream.range(0, 10_000).mapToObj(i -> "name" + i).toList());
    assertThat(ConditionOperator.ALL_IN.test(names, names, Steps.atMost(200_000))).isTrue();
  }

  @Test
  void reportsMistakesAtLoad() {
    Problems problems = new Problems();
    Field field =
        Yaml.field(
            """
            any:
            - {key: a, operator: Contains, value: a}
            - {key: a, operator: Equal}
            - {key: '{{ request.operation }}', operator: AnyIn, value: [CREATE, Update]}
            """,
            problems);
    Conditions.read(field, part -> VariableTemplate.compile(part.value()));
    assertThat(problems.errors())
        .extracting(problem -> problem.message().replaceAll(";.*", ""))
        .containsExactly(
            "any[0].operator: \"Contains\" is not supported",
            "any[1].value: is required",
            "any[2].value[1]: \"Update\" is not supported");
  }
}
