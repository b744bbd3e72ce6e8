package dev.fleetgate.policies.language.rego.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.GoBytes;
import java.math.BigDecimal;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ValuesTest {
  private final RegoMeter meter = new RegoMeter(Steps.unlimited());

  @Test
  void numbersFromJsonBehaveAsTheirSpellingWould() {
    Value numbers = Json.parse("[2.0, 0.5, 1234567.5, 1e-7, 1e21, 9007199254740993]");
    assertThat(Printer.source(numbers, meter))
        .isEqualTo("[2, 0.5, 1234567.5, 1e-7, 1e+21, 9007199254740993]");
    assertThat(RegoOrdering.equal(new DoubleValue(0.1), Numbers.parse("0.10"), meter)).isTrue();
    assertThat(RegoOrdering.compare(new IntValue((1L << 53) + 1), new DoubleValue(0x1p53), meter))
        .isPositive();
    assertThat(Members.get(numbers, new DoubleValue(1), meter)).isEqualTo(new DoubleValue(0.5));
  }

  @Test
  void aSetHoldsWhatATreeSetWould() {
    Random random = new Random(1);
    SetValue.Builder builder = SetValue.builder(meter);
    Set<Long> expected = new TreeSet<>();
    random
        .longs(20_000, -1500, 1500)
        .forEach(
            number -> {
              builder.add(new IntValue(number));
              expected.add(number);
            });
    assertThat(builder.build().toList().items())
        .containsExactlyElementsOf(expected.stream().map(IntValue::new).toList());
  }

  @Test
  void aMapIsVisitedInTheOrderOfItsKeysAndSortedOnlyOnce() {
    MapValue.Builder builder = MapValue.builder();
    for (int i = 999; i >= 100; i--) {
      builder.put("key" + i, i);
    }
    MapValue map = builder.build();
    Members members = Members.of(map, meter);
    assertThat(IntStream.range(0, members.size()).mapToObj(members::valueAt))
        .containsExactlyElementsOf(IntStream.range(100, 1000).mapToObj(IntValue::new).toList());
    long paid = meter.workDone();
    assertThat(Members.of(map, meter).keyAt(0).text()).isEqualTo("key100");
    assertThat(meter.workDone()).isEqualTo(paid);
  }

  @Test
  void anObjectTellsARepeatFromAConflict() {
    ObjectBuilder object = new ObjectBuilder(meter);
    assertThat(object.add(IntValue.of(1), IntValue.of(2))).isTrue();
    assertThat(object.add(Numbers.parse("1.0"), Numbers.parse("2.0"))).isTrue();
    assertThat(object.add(IntValue.of(1), IntValue.of(3))).isFalse();
    assertThat(Printer.source(object.build(), meter)).isEqualTo("{1: 2}");
  }

  @Test
  void plainJsonHasNoSetsAndOnlyStringKeys() {
    Value set = SetValue.builder(meter).add(Numbers.parse("1.50")).add(NullValue.NULL).build();
    Value object = new ObjectBuilder(meter).put(ListValue.of(IntValue.of(1)), set).build();
    assertThat(Json.text(PlainJson.of(object, meter))).isEqualTo("{\"[1]\":[null,1.5]}");
  }

  @Test
  void plainJsonCanAlwaysBeWritten() {
    Value binary = new StringValue(GoBytes.decode(new byte[] {'a', -1}));
    Value spelt = new DecimalValue("1_000", BigDecimal.valueOf(1000));
    assertThat(Json.text(PlainJson.of(ListValue.of(binary, spelt), meter)))
        .isEqualTo("[\"a\ufffd\",1000.0]");
  }

  @Test
  void theThreadsLimitIsNotMistakenForTheBudget() {
    assertThatThrownBy(() -> new RegoMeter(Steps.atMost(10)).work(11))
        .isInstanceOf(Steps.Exhausted.class);
    assertThatThrownBy(() -> new RegoMeter(Steps.atMost(10)).work(RegoMeter.WORK + 1))
        .isInstanceOf(BudgetExceeded.class);
  }
}
