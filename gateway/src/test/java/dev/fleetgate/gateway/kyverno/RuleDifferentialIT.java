package dev.fleetgate.gateway.kyverno;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CaseFormat;
import com.google.common.base.Splitter;
import dev.fleetgate.policies.dialect.kyverno.condition.ConditionOperator;
import dev.fleetgate.policies.dialect.kyverno.condition.ConditionResult;
import dev.fleetgate.policies.dialect.kyverno.condition.Conditions;
import dev.fleetgate.policies.dialect.kyverno.pattern.PatternResult;
import dev.fleetgate.policies.dialect.kyverno.pattern.ResourcePattern;
import dev.fleetgate.policies.dialect.kyverno.podsecurity.PodSecurityExclusion;
import dev.fleetgate.policies.dialect.kyverno.podsecurity.PodSecurityResult;
import dev.fleetgate.policies.dialect.kyverno.podsecurity.PodSecurityRule;
import dev.fleetgate.policies.dialect.kyverno.variable.RequestRoles;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.kubernetes.ImageDefaults;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares patterns, conditions and Pod Security with Kyverno's CLI, on generated rules and
 * objects. {@code -Dkyverno.seed} and {@code -Dkyverno.rounds} widen the search.
 */
class RuleDifferentialIT {
  private static final int ROUNDS = Integer.getInteger("kyverno.rounds", 1);

  private final Random random = new Random(Long.getLong("kyverno.seed", 1));
  private final RuleSamples samples = new RuleSamples(random);
  private final Steps steps = Steps.unlimited();
  private final List<String> differences = new ArrayList<>();
  private final Set<String> results = new HashSet<>();
  private final RuleOracle oracle;

  RuleDifferentialIT(@TempDir Path folder) {
    this.oracle = new RuleOracle(folder);
  }

  @Test
  void scalarPatternsAgree() throws IOException, InterruptedException {
    for (int round = 0; round < ROUNDS; round++) {
      comparePatterns(
          many(40, i -> map("spec", map("v", samples.scalarPattern()))),
          many(40, i -> samples.object(i, map("v", samples.operand()))));
    }
    assertAgreement("pass", "fail");
  }

  @Test
  void anchorsAgree() throws IOException, InterruptedException {
    for (int round = 0; round < ROUNDS; round++) {
      comparePatterns(
          many(60, i -> samples.treePattern()),
          many(25, i -> samples.object(i, samples.tree(2, false))));
    }
    assertAgreement("pass", "fail", "skip", "error");
  }

  private void comparePatterns(List<Value> patterns, List<Value> objects)
      throws IOException, InterruptedException {
    for (RuleOracle.Answer answer :
        oracle.ask(many(patterns.size(), i -> map("pattern", patterns.get(i))), objects)) {
      Value pattern = patterns.get(answer.rule());
      PatternResult ours =
          ResourcePattern.compile(pattern, steps).match(withFloats(answer.object()), steps);
      boolean sameText =
          switch (ours.outcome()) {
            case PASS -> true;
            case FAIL -> answer.message().endsWith(" failed at path " + ours.path());
            case SKIP, ERROR -> answer.message().contains(ours.message());
          };
      compare(
          pattern,
          answer,
          ours.outcome().name().toLowerCase(Locale.ROOT),
          sameText,
          ours.path() + " " + ours.message());
    }
  }

  @Test
  void conditionsAgree() throws IOException, InterruptedException {
    for (int round = 0; round < ROUNDS; round++) {
      // Kyverno panics if the key of In or NotIn is a list with anything but strings.
      List<ConditionOperator> operators =
          Stream.of(ConditionOperator.values())
              .filter(
                  operator ->
                      operator != ConditionOperator.IN && operator != ConditionOperator.NOT_IN)
              .toList();
      List<Value> conditions = new ArrayList<>();
      operators.forEach(operator -> conditions.add(ListValue.of(clause(operator, "key"))));
      conditions.add(ListValue.of(clause(ConditionOperator.IN, "texts")));
      conditions.add(ListValue.of(clause(ConditionOperator.NOT_IN, "texts")));
      Supplier<Value> any =
          () ->
              clause(
                  operators.get(random.nextInt(operators.size())),
                  samples.oneOf("key", "texts", "value"));
      conditions.addAll(
          many(4, i -> map("any", samples.list(3, any)).with("all", samples.list(2, any))));
      conditions.add(samples.list(3, any));
      List<Value> objects = many(120, i -> samples.object(i, operands()));
      for (RuleOracle.Answer answer :
          oracle.ask(
              many(conditions.size(), i -> map("deny", map("conditions", conditions.get(i)))),
              objects)) {
        Value written = conditions.get(answer.rule());
        ConditionResult ours =
            Conditions.read(field(written), part -> VariableTemplate.compile(part.value()))
                .evaluate(variables(answer.object()));
        boolean sameText =
            !ours.holds() || ours.message().isEmpty() || answer.message().equals(ours.message());
        compare(written, answer, ours.holds() ? "fail" : "pass", sameText, ours.message());
      }
    }
    assertAgreement("pass", "fail");
  }

  private Value operands() {
    Value key = samples.operand();
    Value texts =
        key instanceof ListValue
            ? ListValue.from(key.items(), item -> new StringValue(item.text()))
            : key;
    return map("key", key)
        .with("texts", texts)
        .with("value", random.nextInt(8) == 0 ? key : samples.operand());
  }

  private Value clause(ConditionOperator operator, String key) {
    return MapValue.builder()
        .put("key", "{{ request.object.spec." + key + " }}")
        .put("operator", CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, operator.name()))
        .put("value", "{{ request.object.spec.value }}")
        .put("message", samples.oneOf("", "one", "two", "three"))
        .build();
  }

  @Test
  void podSecurityAgrees() throws IOException, InterruptedException {
    PodSamples pods = new PodSamples(random);
    for (int round = 0; round < ROUNDS; round++) {
      int control = pods.control();
      Value excepted = ListValue.copyOf(pods.exclusionsOf(control));
      Value exception =
          Json.parse(
              """
              {"apiVersion": "kyverno.io/v2", "kind": "PolicyException", "metadata": {"name": "e"},
               "spec": {"exceptions": [{"policyName": "p", "ruleNames": ["*"]}], "podSecurity": %s,
                 "match": {"any": [{"resources": {"names": ["o*"]}}]}}}"""
                  .formatted(Json.text(excepted)));
      List<Value> rules = many(20, i -> pods.rule(control));
      List<PodSecurityRule> compiled =
          rules.stream().map(rule -> PodSecurityRule.read(field(rule))).toList();
      List<PodSecurityExclusion> exclusions = PodSecurityExclusion.readAll(field(excepted));
      for (RuleOracle.Answer answer :
          oracle.ask(
              many(rules.size(), i -> map("podSecurity", rules.get(i))),
              many(50, pods::object),
              exception)) {
        PodSecurityResult ours =
            compiled
                .get(answer.rule())
                .evaluate("r" + answer.rule(), answer.object(), exclusions, steps);
        String result = ours.outcome().name().toLowerCase(Locale.ROOT).replace("excepted", "skip");
        Value rule = rules.get(answer.rule());
        boolean sameText =
            !result.equals("fail") || fieldsOf(ours.message()).equals(fieldsOf(answer.message()));
        compare(ListValue.of(rule, excepted), answer, result, sameText, ours.message());
      }
    }
    assertAgreement("pass", "fail");
  }

  /**
   * Once there are exclusions, Kyverno lists the checks in a random order. Where it excuses one of
   * several volumes, ports or sysctls, it names the wrong one as left, so those are only counted.
   */
  private static List<String> fieldsOf(String message) {
    return Splitter.onPattern(
            "\\(Forbidden reason: |, field error list: \\[|]\\)(?=\\(|$)|, (?=spec)")
        .splitToStream(message)
        .map(part -> part.replaceAll("(volumes|ports|sysctls)\\[\\d+](\\.\\w+).*", "$1$2"))
        .sorted()
        .toList();
  }

  private void compare(
      Value rule, RuleOracle.Answer answer, String result, boolean sameText, String text) {
    results.add(answer.result());
    if (!result.equals(answer.result()) || !sameText) {
      differences.add(
          "%nrule %s%n  object %s%n  Kyverno: %s %s%n  Fleetgate: %s %s"
              .formatted(
                  Json.text(rule),
                  Json.text(answer.object()),
                  answer.result(),
                  answer.message(),
                  result,
                  text));
    }
  }

  private void assertAgreement(String... seen) {
    assertThat(differences.stream().sorted(Comparator.comparingInt(String::length)).limit(6))
        .as("the shortest of %d differences", differences.size())
        .isEmpty();
    assertThat(results).contains(seen);
  }

  /** The CLI reads every number of an object as a float, which the webhook does not. */
  private static Value withFloats(Value value) {
    if (value instanceof MapValue map) {
      MapValue.Builder copy = MapValue.builder();
      map.forEach((key, member) -> copy.put(key, withFloats(member)));
      return copy.build();
    } else if (value instanceof ListValue) {
      return ListValue.from(value.items(), RuleDifferentialIT::withFloats);
    }
    return value instanceof IntValue number ? new DoubleValue((double) number.value()) : value;
  }

  private static List<Value> many(int count, IntFunction<Value> make) {
    return IntStream.range(0, count).mapToObj(make).toList();
  }

  private static MapValue map(String key, Value value) {
    return MapValue.EMPTY.with(key, value);
  }

  private static Field field(Value value) {
    return Documents.read(
            new SourceFile("rule.json", Json.bytes(map("rule", value))), new Problems())
        .get(0)
        .get("rule");
  }

  private static RuleVariables variables(Value object) {
    return RuleVariables.of(
        new FactlessEvaluation((MapValue) object), RequestRoles.NONE, ImageDefaults.STANDARD);
  }
}
