package dev.fleetgate.policies.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.LinkContext;
import org.junit.jupiter.api.Test;

/** In these Pods, "hunter2" marks what must be withheld, and "plain" what must be kept. */
class KyvernoMutateRedactionTest {
  private static final String READS_SECRET =
      "context: [{name: key, apiCall: {urlPath: /api/v1/namespaces/shop/secrets/s, jmesPath: data.key}}]";

  @Test
  void aMergeFillsTheFieldsThatHoldVariables() {
    assertMasks(
        READS_SECRET
            + ", mutate: {patchStrategicMerge: {spec: {hostname: plain, containers: [{(name): '*', env: [{name: K, +(value): '{{ key }}'}]}]}}}",
        "spec: {hostname: plain, containers: [{name: plain, env: [{name: plain, value: hunter2}]}]}");
  }

  @Test
  void aVariableInAKeyFillsItsWholeMap() {
    assertMasks(
        READS_SECRET + ", mutate: {patchStrategicMerge: {spec: {nodeSelector: {'{{ key }}': x}}}}",
        "spec: {hostname: plain, nodeSelector: {hunter2: x}}");
  }

  @Test
  void aJsonPatchFillsItsPathsAndWhereItCopiesTo() {
    assertMasks(
        """
        mutate: {foreach: [{list: request.object.spec.containers, %s, patchesJson6902:
          "- {op: add, path: '/spec/containers/{{ elementIndex }}/args/-', value: '{{ key }}'}\\n\
        - {op: copy, from: /spec/containers/0/args/0, path: /spec/subdomain}\\n\
        - {op: add, path: /spec/hostname, value: plain}"}]}"""
            .formatted(READS_SECRET),
        "spec: {hostname: plain, subdomain: hunter2, containers: [{name: plain, args: [hunter2]}]}");
  }

  @Test
  void aPatchThatIsOneVariableCanFillAnything() {
    assertMasks(
        "mutate: {foreach: [{list: '[`1`]', " + READS_SECRET + ", patchesJson6902: '{{ key }}'}]}",
        "spec: {hostname: hunter2}");
  }

  @Test
  void nothingIsWithheldIfNoSecretIsRead() {
    assertMasks(
        "mutate: {patchStrategicMerge: {spec: {hostname: '{{ request.name }}'}}}",
        "spec: {hostname: plain}");
  }

  private static void assertMasks(String rule, String pod) {
    String policy =
        """
        {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {rules: [
          {name: r, match: {any: [{resources: {kinds: [Pod]}}]}, %s}]}}
        """
            .formatted(rule);
    FactKey key = new FactKey.Named(new ObjectType("v1", "Pod"), "shop", "web");
    String masked =
        Json.text(
            Sets.link(policy, LinkContext.Purpose.ADMISSION)
                .sensitiveFields()
                .mask(key, Yaml.map(pod)));
    assertThat(masked).doesNotContain("hunter2");
    assertThat(masked.split("plain", -1)).as(masked).hasSameSizeAs(pod.split("plain", -1));
  }
}
