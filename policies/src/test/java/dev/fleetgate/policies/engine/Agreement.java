package dev.fleetgate.policies.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.engine.explain.Explanation;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Holds an explanation to the decision that the engine reaches without one. */
public final class Agreement {
  private Agreement() {}

  /** Gives the explanation's policies. */
  public static List<Value> check(Engine engine, EvaluationInput input) {
    Decision decision = decide(engine, input, input.facts());
    assertThat(summary(EvaluationTrace.of(engine, input, Steps.unlimited()).decision()))
        .isEqualTo(summary(decision));
    List<Value> policies =
        Explanation.of(engine, input, Steps.unlimited()).describe().at("policies").items();
    assertThat(policies.stream().map(Agreement::id))
        .containsExactlyInAnyOrderElementsOf(
            engine.policies().all().stream().map(Agreement::id).toList());
    assertThat(policies.stream().filter(Agreement::acted).map(Agreement::id))
        .containsExactlyInAnyOrderElementsOf(
            decision.results().stream().map(result -> id(result.source())).distinct().toList());
    for (Value policy : policies) {
      List<PolicyResult> own =
          decision.results().stream()
              .filter(result -> id(result.source()).equals(id(policy)))
              .toList();
      check(policy, own, input);
      if (policy.at("outcome").text().equals("not_run")) {
        assertThat(policy.at("facts").items()).isEmpty();
      } else if (policy.at("role").text().equals("validator")) {
        checkFacts(policy, engine, input);
      }
    }
    return policies;
  }

  private static void check(Value policy, List<PolicyResult> own, EvaluationInput input) {
    String outcome = policy.at("outcome").text();
    List<String> effects = own.stream().map(result -> EnumNames.of(result.effect())).toList();
    if (acted(policy)) {
      assertThat(effects).contains(outcome);
      assertThat(outcome.equals("deny")).isEqualTo(effects.contains("deny"));
      assertThat(policy.at("exemption").isNull() && effects.contains("exempted")).isFalse();
    }
    if (outcome.startsWith("not_") || effects.contains("undetermined")) {
      assertThat(policy.at("why").text()).as(Json.text(policy)).isNotBlank();
    }
    List<PolicyResult> said =
        own.stream().filter(result -> !(result instanceof PolicyResult.Undetermined)).toList();
    List<Value> findings = policy.at("findings").items();
    assertThat(findings).hasSameSizeAs(said);
    for (int i = 0; i < said.size(); i++) {
      PolicyResult result = said.get(i);
      assertThat(findings.get(i).at("effect").text()).isEqualTo(EnumNames.of(result.effect()));
      if (!result.source().policy().requirements().seesSecrets()
          && !input.request().target().holdsSecret()) {
        assertThat(findings.get(i).at("message").text()).isEqualTo(result.message());
      }
    }
  }

  /** A validator's facts are those that an engine with no other policy asks for. */
  private static void checkFacts(Value policy, Engine engine, EvaluationInput input) {
    Engine alone =
        new Engine(
            engine.cluster(),
            engine.labels(),
            engine.policies().only(placed -> id(placed).equals(id(policy))),
            engine.ignoreUnavailable(),
            engine.observe());
    List<FactKey> asked = new ArrayList<>();
    decide(
        alone,
        input,
        (key, steps) -> {
          asked.add(key);
          return input.facts().get(key, steps);
        });
    // The gate asks first.
    Stream<FactKey> own = asked.stream().skip(input.request().namespaced() ? 1 : 0);
    List<String> listed = policy.at("facts").items().stream().map(Value::text).toList();
    // What a tenant may not read is listed, but never asked for.
    int refused = policy.at("why").text().contains("outside the namespaces of") ? 1 : 0;
    assertThat(listed)
        .as(Json.text(policy))
        .hasSize((int) own.map(FactKey::describe).distinct().count() + refused);
  }

  private static Decision decide(Engine engine, EvaluationInput asked, Facts facts) {
    EvaluationInput input =
        new EvaluationInput(asked.phase(), asked.request(), facts, asked.now(), asked.seed());
    return (Decision) engine.attempt(input, Steps.unlimited(), Steps.unlimited());
  }

  private static List<Object> summary(Decision decision) {
    return List.of(
        decision.verdict(),
        decision.message(),
        decision.warnings(),
        Optional.ofNullable(decision.change()),
        decision.results().stream().map(PolicyResult::describe).toList());
  }

  private static boolean acted(Value policy) {
    return !Set.of("passed", "not_matched", "not_run").contains(policy.at("outcome").text());
  }

  private static String id(Value policy) {
    return String.join(
        " ", policy.at("set").text(), policy.at("policy").text(), policy.at("role").text());
  }

  private static String id(ScopedPolicy<?> placed) {
    String role = placed.policy() instanceof Mutator ? "mutator" : "validator";
    return String.join(" ", placed.scope().set(), placed.policy().name(), role);
  }
}
