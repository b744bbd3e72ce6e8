package dev.fleetgate.gateway.registration.webhooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceEndpoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WebhookRulesTest {
  private static final List<ResourceEndpoint> SERVED =
      List.of(
          new ResourceEndpoint(new GroupVersionKind("v1", "Pod"), "pods", true),
          new ResourceEndpoint(new GroupVersionKind("v1", "Node"), "nodes", false),
          new ResourceEndpoint(new GroupVersionKind("apps/v1", "Deployment"), "deployments", true),
          new ResourceEndpoint(
              new GroupVersionKind("extensions/v1beta1", "Ingress"), "ingresses", true),
          new ResourceEndpoint(new GroupVersionKind("example.com/v1", "Goose"), "geese", true),
          new ResourceEndpoint(new GroupVersionKind("example.com/v2", "Pod"), "peapods", false));

  private static List<String> some(Random random, String... choices) {
    return random.ints(1 + random.nextInt(2), 0, choices.length).mapToObj(i -> choices[i]).toList();
  }

  private static MatchRule reach(Random random) {
    return new MatchRule(
        some(random, "CREATE", "UPDATE", "DELETE", "CONNECT").stream()
            .map(Operation::valueOf)
            .collect(Collectors.toSet()),
        some(random, "", "apps", "extensions", "example.com", "*"),
        some(random, "v1", "v2", "*"),
        some(random, "*", "*", "*/*", "pods", "pods/*", "pods/exec", "*/status", "geese", "nodes"),
        some(random, "*", "*", "Pod", "Deployment", "Ingress", "Goose"),
        some(random, "*", "Cluster", "Namespaced").get(0));
  }

  private static ListValue written(List<MatchRule> reaches) {
    return new WebhookRules(reaches.stream().flatMap(WebhookRule::of)).toValue();
  }

  /** The reader of a policy's rules refuses what the API server refuses. */
  private static List<MatchRule> readBack(ListValue rules) {
    Problems problems = new Problems();
    List<MatchRule> read =
        Documents.read(
                new SourceFile("rules", Json.bytes(MapValue.builder().put("rules", rules).build())),
                problems)
            .get(0)
            .get("rules")
            .list()
            .stream()
            .map(rule -> ResourceRule.read(rule).toMatchRule())
            .toList();
    assertThat(problems.all()).as("%s", rules).isEmpty();
    return read;
  }

  private static Set<String> covered(List<MatchRule> reaches) {
    Set<String> requests = new HashSet<>();
    for (ResourceEndpoint resource : SERVED) {
      ObjectType type = new ObjectType(resource.kind().apiVersion(), resource.kind().kind());
      for (Operation operation : Operation.values()) {
        for (String part : List.of("", "exec", "status")) {
          if (reaches.stream()
              .anyMatch(
                  each ->
                      each.covers(
                          operation,
                          type,
                          resource.plural(),
                          part,
                          resource.namespaced(),
                          false))) {
            requests.add(operation + " " + type + " " + part);
          }
        }
      }
    }
    return requests;
  }

  @Test
  void rulesAreValidStableAndCoverEveryRequestThatAReachCovers() {
    Random random = new Random(7);
    int requests = 0;
    for (int i = 0; i < 1000; i++) {
      List<MatchRule> reaches =
          new ArrayList<>(
              Stream.generate(() -> reach(random)).limit(1 + random.nextInt(4)).toList());
      ListValue rules = written(reaches);
      Set<String> sent = covered(readBack(rules));
      Set<String> needed = covered(reaches);
      requests += needed.size();
      assertThat(sent.containsAll(needed)).as("%s by %s", reaches, rules).isTrue();
      if (reaches.stream().allMatch(reach -> reach.kinds().contains("*"))) {
        assertThat(sent).isEqualTo(needed);
      }
      Collections.shuffle(reaches, random);
      assertThat(written(reaches)).isEqualTo(rules);
    }
    assertThat(requests).isGreaterThan(1000);
  }

  @Test
  void onlyACustomKindWidensToItsGroup() {
    Set<Operation> create = Set.of(Operation.CREATE);
    ListValue rules =
        written(
            List.of(
                new MatchRule(
                    create,
                    List.of("", "apps"),
                    MatchRule.ALL,
                    MatchRule.ALL,
                    List.of("Pod", "Deployment"),
                    "*"),
                MatchRule.ofKind(create, "example.com", "v1", "Goose")));
    assertThat(rules.items())
        .map(
            rule ->
                Json.text(ListValue.of(rule.at("apiGroups"), rule.at("resources")))
                    .replace('"', '\''))
        .containsExactly(
            "[[''],['deployments','pods']]",
            "[['apps'],['deployments','pods']]",
            "[['example.com'],['*']]");
  }

  @Test
  void aKindWithoutAGroupIsTestedByACondition() {
    Set<Operation> create = Set.of(Operation.CREATE);
    WebhookRules pods = new WebhookRules(WebhookRule.of(MatchRule.ofResource(create, "", "pods")));
    WebhookRules both =
        pods.plus(new WebhookRules(WebhookRule.of(MatchRule.ofKind(create, "*", "*", "Goose"))));
    assertThat(pods.kindCondition()).isEmpty();
    assertThat(both.toValue()).isEqualTo(written(List.of(MatchRule.ofResource(create, "*", "*"))));
    assertThat(both.kindCondition().orElseThrow())
        .contains("request.kind.kind == \"Goose\"", "request.resource.resource == \"pods\"");
  }
}
