package dev.fleetgate.policies.language.rego.builtin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.policies.language.rego.eval.CallNodes;
import dev.fleetgate.policies.language.rego.eval.RegoCache;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.RegoQuery;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.spi.policy.MissingFact;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** {@code ClockTest} shows that such a function is neither folded nor memoized. */
class ImpureBuiltinTest {
  private final Builtin builtin = define();

  private static Builtin define() {
    BuiltinTable table = new BuiltinTable();
    table.addImpure(
        "namespace", 1, (all, meter, facts) -> facts.read(FactKey.namespace(all[0].text())));
    return table.functions().get("namespace");
  }

  private List<Value> keys(Function<FactKey, Value> cluster) {
    FactReader facts =
        new FactReader() {
          @Override
          public Value read(FactKey key) {
            return cluster.apply(key);
          }

          @Override
          public Instant now() {
            return Instant.EPOCH;
          }
        };
    RegoNode call =
        CallNodes.builtin("fact", builtin, List.of(new RegoNode.Constant(new StringValue("shop"))));
    RegoMeter meter = new RegoMeter(Steps.unlimited());
    return RegoQuery.members(
        new RegoQuery(call, 0, 0)
            .document(
                MapValue.EMPTY, RegoQuery.Source.NONE, member -> new RegoCache(), facts, meter),
        meter);
  }

  @Test
  void itReadsTheFactsOfItsEvaluation() {
    assertThat(builtin.isPure()).isFalse();
    assertThat(keys(key -> MapValue.builder().put(key.describe(), true).build()))
        .containsExactly(new StringValue("namespace \"shop\""));
  }

  @Test
  void anUnavailableFactInterruptsThePolicyAndIsNotUndefined() {
    assertThatThrownBy(
            () ->
                keys(
                    key -> {
                      throw new MissingFact("down");
                    }))
        .isInstanceOf(MissingFact.class);
  }
}
