package dev.fleetgate.gateway.registration.webhooks;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Problems;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegistrationWarningsTest {
  private static final String FOR_V1 =
      """
      apiVersion: mutations.gatekeeper.sh/v1
      kind: Assign
      metadata: {name: cap}
      spec:
        applyTo: [{groups: [autoscaling], versions: [v1], kinds: [HorizontalPodAutoscaler]}]
        location: spec.maxReplicas
        parameters: {assign: {value: 5}}
      """;
  private static final String FOR_V2 =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata: {name: floor}
      spec:
        matchConstraints:
          resourceRules: [{apiGroups: [autoscaling], apiVersions: [v2], operations: [CREATE], resources: [horizontalpodautoscalers]}]
        reinvocationPolicy: Never
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/minReplicas', value: 2}]"}}]
      ---
      apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata: {name: floor}
      spec: {policyName: floor}
      """;

  @TempDir private Path folder;

  @Test
  void aGatekeeperMutatorLosesNothingWhenOtherVersionsAreNotConverted() {
    assertThat(remarksOnVersions("mode: enforce"))
        .singleElement()
        .asString()
        .endsWith("reach newer:floor/floor");
  }

  @Test
  void aGatekeeperMutatorIsNamedWhenItsOwnVersionIsConvertedAway() {
    assertThat(remarksOnVersions("namespaces: [shop]"))
        .singleElement()
        .asString()
        .endsWith("reach older:Assign/cap");
  }

  @Test
  void aRuleForOneCustomKindLosesNoLeases() {
    String policy =
        """
        {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {rules: [
          {name: one, match: {any: [{resources: {kinds: [Application]}}]}, validate: {deny: {}}},
          {name: every, match: {any: [{resources: {kinds: ['*']}}]}, validate: {deny: {}}}]}}
        """;
    assertThat(remarks(policy, "mode: enforce", "leases"))
        .containsExactly("leases are left out, which narrows older:p/every");
  }

  private List<String> remarksOnVersions(String termsOfOlder) {
    return remarks(FOR_V1, termsOfOlder, "other versions");
  }

  private List<String> remarks(String older, String termsOfOlder, String subject) {
    Workspace workspace = new Workspace(folder);
    workspace.write("older.yaml", older);
    workspace.write("newer.yaml", FOR_V2);
    workspace.write("cluster.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
    Path config =
        workspace.write(
            "fleetgate.yaml",
            """
            version: 1
            clusters: [{name: one, snapshot: cluster.yaml, auth: none}]
            policySets: [{name: newer, path: newer.yaml}, {name: older, path: older.yaml, %s}]
            """
                .formatted(termsOfOlder));
    Problems problems = new Problems();
    CompiledConfig compiled = CompiledConfig.load(config, new FileWatch(), problems);
    assertThat(problems.errors()).isEmpty();
    return RegistrationWarnings.of(
            requireNonNull(compiled).server(), compiled.clusters().get(0), Hosting.known(false))
        .stream()
        .filter(line -> line.contains(subject))
        .toList();
  }
}
