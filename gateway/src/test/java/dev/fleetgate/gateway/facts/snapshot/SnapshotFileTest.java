package dev.fleetgate.gateway.facts.snapshot;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.facts.ValueDecoder;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.Lookup;
import dev.fleetgate.registry.Selection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotFileTest {
  /** Later releases must read this text as it is. */
  private static final String VERSION_1 =
      """
      {"apiVersion": "fleetgate.dev/v1", "kind": "ClusterSnapshot", "version": 1, "cluster": "one",
       "discovery": {
        "/apis": {"groups": [{"name": "down.example.com", "versions": [{"groupVersion": "down.example.com/v1"}]}]},
        "/api/v1": {"resources": [
          {"name": "namespaces", "kind": "Namespace", "namespaced": false, "verbs": ["create", "list"]},
          {"name": "configmaps", "kind": "ConfigMap", "namespaced": true, "verbs": ["create", "list"]},
          {"name": "pods", "kind": "Pod", "namespaced": true, "verbs": ["create", "list"]},
          {"name": "services", "kind": "Service", "namespaced": true, "verbs": ["create", "list"]}]}},
       "objects": [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}},
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "b"}},
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "a", "name": "tier"}},
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "a", "name": "bare"}}],
       "captured": [
        {"apiVersion": "v1", "kind": "Namespace"},
        {"apiVersion": "v1", "kind": "ConfigMap", "name": "tier"},
        {"apiVersion": "v1", "kind": "ConfigMap", "namespace": "b", "labelSelector": "x=y"},
        {"apiVersion": "v1", "kind": "Pod", "except": [{"namespace": "a", "namePrefix": "web-"}]}]}
      """;

  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          v1, Namespace, '', c, '', Absent
          v1, ConfigMap, a, tier, '', Found
          v1, ConfigMap, b, tier, '', Absent
          v1, ConfigMap, a, other, '', Unavailable
          v1, ConfigMap, b, other, '', Unavailable
          v1, ConfigMap, a, '', '', Unavailable
          v1, ConfigMap, b, '', x=y, Absent
          v1, ConfigMap, b, '', x=z, Unavailable
          v1, Pod, a, bare, '', Found
          v1, Pod, a, new, '', Absent
          v1, Pod, a, web-1, '', Unavailable
          v1, Pod, a, '', '', Unavailable
          v1, Pod, '', '', '', Unavailable
          v1, Pod, b, '', '', Absent
          v1, Service, a, any, '', Unavailable
          v1, Service, c, any, '', Absent
          unserved.example.com/v1, Heron, a, any, '', Absent
          down.example.com/v1, Heron, a, any, '', Unavailable
          """)
  void onlyWhatWasCapturedCanBeAbsent(
      String apiVersion, String kind, String namespace, String name, String selector, String answer)
      throws IOException {
    Path file =
        Files.writeString(folder.resolve("one.json"), "\uFEFF" + VERSION_1.replace("\n", "\r\n"));
    assertThat(SnapshotFile.isAt(file)).isTrue();
    Cluster<Value> cluster =
        requireNonNull(SnapshotFile.read(file, new Problems()))
            .toCluster(List.of(), List.of(), ValueDecoder.INSTANCE);
    GroupVersionKind type = new GroupVersionKind(apiVersion, kind);
    Lookup<?> lookup =
        name.isEmpty()
            ? cluster
                .fetchObjects(new Selection<>(type, namespace, selector, any -> true), 0)
                .result()
            : cluster.fetchObject(type, namespace, name, 0).result();
    assertThat(lookup.getClass().getSimpleName()).isEqualTo(answer);
  }
}
