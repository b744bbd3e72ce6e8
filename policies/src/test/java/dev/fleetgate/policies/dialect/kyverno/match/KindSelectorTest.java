package dev.fleetgate.policies.dialect.kyverno.match;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Problems;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KindSelectorTest {
  @ParameterizedTest
  @CsvSource({
    "Pod, * * Pod:, * * pods Pod",
    "v1/Pod, * v1 Pod:, * v1 pods Pod",
    "*/Pod, * * Pod:, * * pods Pod",
    "Pod/exec, * * Pod:exec, * * pods/exec *",
    "Pod.exec, * * Pod:exec, * * pods/exec *",
    "v1/Pod/status, * v1 Pod:status, * v1 pods/status Pod",
    "*/scale, * * *:scale, * * */scale *",
    "*/*, * * *:*, * * */* *",
    "apps/v1/*, apps v1 *:, apps v1 * *",
    "x.io/v1beta1/Goose, x.io v1beta1 Goose:, x.io v1beta1 * Goose",
    "apps/v1/Deployment.scale, apps v1 Deployment:scale, apps v1 deployments/scale *",
    "*.io/*/Net*, *.io * Net*:, * * * *",
    "Endpoints, * * Endpoints:, * * endpoints Endpoints"
  })
  void aKindIsReadAsKyvernoReadsIt(String text, String parts, String registered) {
    KindSelector kind = KindSelector.parse(text).orElseThrow();
    assertThat(
            "%s %s %s:%s".formatted(kind.group(), kind.version(), kind.kind(), kind.subResource()))
        .isEqualTo(parts);
    MatchRule rule = kind.matchRule(EnumSet.allOf(Operation.class));
    assertThat(
            Stream.of(rule.groups(), rule.versions(), rule.resources(), rule.kinds())
                .flatMap(List::stream))
        .containsExactly(registered.split(" "));
  }

  @Test
  void theRegisteredRulesCoverWhateverARuleMayMatch() {
    List<Target> targets =
        List.of(
            target(Operation.CREATE, "v1", "pods", "", "v1", "Pod"),
            target(Operation.DELETE, "v1", "pods", "", "v1", "Pod"),
            target(Operation.UPDATE, "v1", "pods", "ephemeralcontainers", "v1", "Pod"),
            target(Operation.UPDATE, "v1", "pods", "status", "v1", "Pod"),
            target(Operation.CONNECT, "v1", "pods", "exec", "v1", "PodExecOptions"),
            target(Operation.CREATE, "v1", "pods", "eviction", "policy/v1", "Eviction"),
            target(Operation.UPDATE, "apps/v1", "deployments", "scale", "autoscaling/v1", "Scale"),
            target(Operation.UPDATE, "apps/v1", "deployments", "", "apps/v1", "Deployment"),
            target(Operation.CREATE, "x.io/v2", "services", "", "x.io/v2", "Service"),
            target(Operation.UPDATE, "x.io/v2", "geese", "status", "x.io/v2", "Goose"));
    List<String> kinds =
        List.of(
            "Pod",
            "v1/*",
            "*",
            "*/*",
            "Pod/*",
            "Pod/e*",
            "*/scale",
            "Service",
            "Goose/status",
            "apps/*/D*",
            "Deployment/?*");
    List<String> operations = List.of("", "", "CREATE", "UPDATE, CONNECT");
    Random random = new Random(19);
    Supplier<String> filter =
        () ->
            "{resources: {kinds: ['%s'], operations: [%s]}}"
                .formatted(
                    kinds.get(random.nextInt(kinds.size())),
                    operations.get(random.nextInt(operations.size())));
    Supplier<String> block =
        () ->
            "{%s: [%s, %s]}"
                .formatted(random.nextBoolean() ? "any" : "all", filter.get(), filter.get());
    int matched = 0;
    for (int i = 0; i < 400; i++) {
      String text = "match: %s\nexclude: %s".formatted(block.get(), block.get());
      RuleMatch match =
          RuleMatch.ofRule(
              Documents.read(Yaml.file(text), new Problems()).get(0),
              EnumSet.allOf(Operation.class));
      for (Target target : targets.stream().filter(match::mayApplyTo).toList()) {
        assertThat(match.matchRules())
            .as("%s: %s", text, target)
            .anyMatch(rule -> rule.covers(target));
        matched++;
      }
    }
    assertThat(matched).isGreaterThan(200);
  }

  private static Target target(
      Operation operation,
      String apiVersion,
      String plural,
      String sub,
      String sentVersion,
      String sentKind) {
    ApiResource resource = ApiResource.of(apiVersion, plural);
    return new Target(operation, new ObjectType(sentVersion, sentKind), resource, resource, sub);
  }
}
