package dev.fleetgate.gateway.registration.webhooks;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReinvocationTest {
  private static final String CLASSIC =
      """
      {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {rules: [
        {name: r, match: {any: [{resources: {kinds: [v1/ConfigMap, v1/Service], operations: [CREATE]}}]},
         mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}}}}]}}
      """;
  private static final String ON_SERVICES =
      """
      {apiVersion: policies.kyverno.io/v1, kind: MutatingPolicy, metadata: {name: m}, spec: {reinvocationPolicy: %s,
        matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: [v1], operations: [CREATE], resources: [services]}]},
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/ports/-', value: 1}]"}}]}}
      """;

  @TempDir private Path folder;

  @Test
  void classicRulesAreCalledAgain() {
    for (CompiledConfig compiled :
        List.of(load("IfNeeded", "mode: enforce"), load("Never", "mode: shadow"))) {
      assertThat(webhooks(compiled))
          .map(ReinvocationTest::summary)
          .containsExactly("gate.fleetgate.dev IfNeeded [\"configmaps\",\"services\"]");
      assertThat(warnings(compiled)).isEmpty();
    }
  }

  @Test
  void aMutatorThatRunsOnceKeepsItsOwnRequestsFromThat() {
    CompiledConfig compiled = load("Never", "mode: enforce");
    assertThat(webhooks(compiled))
        .map(ReinvocationTest::summary)
        .containsExactly(
            "gate.fleetgate.dev Never [\"services\"]",
            "reinvoked.gate.fleetgate.dev IfNeeded [\"configmaps\"]");
    assertThat(webhooks(compiled))
        .map(each -> each.at("failurePolicy").text())
        .containsOnly("Fail");
    assertThat(warnings(compiled)).singleElement().asString().endsWith(" classic:p/r");
  }

  @Test
  void aTenantsMutatorDoesSoOnlyInItsNamespaces() {
    List<Value> webhooks = webhooks(load("Never", "namespaces: [shop]"));
    assertThat(webhooks)
        .map(ReinvocationTest::summary)
        .containsExactly(
            "gate.fleetgate.dev Never [\"services\"]",
            "reinvoked.gate.fleetgate.dev IfNeeded [\"configmaps\",\"services\"]");
    assertThat(webhooks)
        .allSatisfy(each -> assertThat(Json.text(each.at("matchConditions"))).contains("shop"));
  }

  private static String summary(Value webhook) {
    return String.join(
        " ",
        webhook.at("name").text(),
        webhook.at("reinvocationPolicy").text(),
        Json.text(webhook.at("rules").items().get(0).at("resources")));
  }

  private static List<Value> webhooks(CompiledConfig compiled) {
    WebhookAddress address = new WebhookAddress(URI.create("https://gate.example"), "one", "", "");
    return new Registration(compiled.server(), compiled.clusters().get(0), address)
        .object(WebhookKind.MUTATING)
        .orElseThrow()
        .at("webhooks")
        .items();
  }

  private static List<String> warnings(CompiledConfig compiled) {
    return RegistrationWarnings.of(
            compiled.server(), compiled.clusters().get(0), Hosting.known(false))
        .stream()
        .filter(line -> line.contains("only once"))
        .toList();
  }

  private CompiledConfig load(String reinvocation, String termsOfOther) {
    Workspace workspace = new Workspace(folder);
    workspace.write("classic.yaml", CLASSIC);
    workspace.write("other.yaml", ON_SERVICES.formatted(reinvocation));
    workspace.write("cluster.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
    Path config =
        workspace.write(
            "fleetgate.yaml",
            """
            version: 1
            clusters: [{name: one, snapshot: cluster.yaml, auth: none}]
            policySets: [{name: classic, path: classic.yaml}, {name: other, path: other.yaml, %s}]
            """
                .formatted(termsOfOther));
    Problems problems = new Problems();
    CompiledConfig compiled = CompiledConfig.load(config, new FileWatch(), problems);
    assertThat(problems.errors()).isEmpty();
    return requireNonNull(compiled);
  }
}
