package dev.fleetgate.gateway.audit.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditSchedulerTest {
  @TempDir private Path folder;

  @Test
  void anotherSnapshotIsAuditedBeforeTheIntervalIsOver() throws Exception {
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/all.yaml", Workspace.denyAll("no"));
    workspace.write("one.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: before}}");
    Path config = workspace.configure("{name: one, snapshot: one.yaml, auth: none}");
    Files.writeString(config, "audit: {interval: 1h}", StandardOpenOption.APPEND);

    try (Gateway gateway = Gateway.start(config)) {
      Endpoint endpoint = Endpoint.of(gateway);
      await()
          .untilAsserted(
              () -> assertThat(endpoint.admin("/api/v1/violations").body()).contains("\"before\""));
      workspace.write("one.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: after}}");
      await()
          .untilAsserted(
              () -> assertThat(endpoint.admin("/api/v1/violations").body()).contains("\"after\""));
    }
  }

  @Test
  void changedPoliciesAndAnUnreadableSnapshotNeverLookComplete() throws Exception {
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/all.yaml", Workspace.denyAll("no"));
    workspace.write(
        "policies/exemption.yaml",
        "{apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: old}, spec: {policies: [deny], kinds: [Namespace], reason: old}}");
    workspace.write("one.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
    Path config = workspace.configure("{name: one, snapshot: one.yaml, auth: none}");
    Files.writeString(config, "audit: {interval: 1h}", StandardOpenOption.APPEND);
    try (Gateway gateway = Gateway.start(config)) {
      Endpoint endpoint = Endpoint.of(gateway);
      Function<String, Value> api = route -> Json.parse(endpoint.admin("/api/v1/" + route).body());
      Supplier<Value> audit =
          () ->
              api.apply("violations").at("clusters").items().stream()
                  .findFirst()
                  .orElse(MapValue.EMPTY);
      await().until(() -> audit.get().at("complete") == BoolValue.TRUE);
      Value exemption = api.apply("policies").at("exemptions").items().get(0);
      assertThat(List.of(exemption.at("hits"), exemption.at("audited")))
          .containsExactly(IntValue.of(0), IntValue.of(1));

      workspace.write(
          "policies/more.yaml",
          Workspace.policy("more", "Deny", "validations: [{expression: 'false'}]"));
      await()
          .pollInterval(Duration.ofMillis(10))
          .until(() -> api.apply("policies").at("policies").items().size() == 2);
      // Whether or not the next audit has ended, the new policy is listed, and never as a sure
      // zero.
      Value changed = audit.get();
      assertThat(changed.at("policies").items()).hasSize(2);
      assertThat(changed.at("complete"))
          .isEqualTo(BoolValue.of(changed.at("totalViolations").equals(IntValue.of(1))));
      await().until(() -> audit.get().at("totalViolations").equals(IntValue.of(1)));

      workspace.write("one.yaml", "kind: [");
      await().until(() -> Json.text(audit.get().at("skipped")).contains("can no longer be read"));
      assertThat(audit.get().at("complete")).isEqualTo(BoolValue.FALSE);
      assertThat(audit.get().at("policies").items())
          .allMatch(totals -> totals.at("coverage").text().equals("incomplete"));
    }
  }
}
