package dev.fleetgate.gateway.admin;

import static dev.fleetgate.gateway.admin.Client.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the API says of files that are broken, unwritable or without effect. */
class StatusRouteTest {
  private static final String CLUSTERS =
      "clusters: [{name: one, snapshot: one.yaml, auth: {tokenFile: one.token}}, {name: two, snapshot: two.yaml, auth: none}]";

  @TempDir private Path folder;

  private Path configure(Workspace workspace) {
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write("one.yaml", Workspace.shop("gold"));
    workspace.write("two.yaml", Workspace.shop("gold"));
    workspace.write("one.token", "a-token-of-the-cluster-0123456789abcdef");
    return Client.configure(workspace, "port: 0", CLUSTERS);
  }

  private static Value errorsOf(Client api, int cluster) {
    return api.get("clusters").at("clusters").items().get(cluster).at("fileErrors");
  }

  @Test
  void aClustersBrokenFileIsItsOwnErrorAndNothingGoodOutlastsARestart() throws Exception {
    Workspace workspace = new Workspace(folder);
    Path config = configure(workspace);
    try (Gateway gateway = Gateway.start(config)) {
      Client api = new Client(Endpoint.of(gateway));
      workspace.write("two.yaml", "kind: [");
      await()
          .untilAsserted(
              () -> assertThat(column(errorsOf(api, 1), "lastGoodInUse")).containsExactly("true"));
      assertThat(errorsOf(api, 0).isNull()).isTrue();
    }
    workspace.write("one.token", "");
    workspace.write(
        "policies/tier.yaml",
        Workspace.TIER_POLICY.replace("policyName: tier", "policyName: teir"));
    try (Gateway gateway = Gateway.start(config)) {
      Client api = new Client(Endpoint.of(gateway));
      assertThat(column(errorsOf(api, 0), "part")).containsExactly("auth");
      assertThat(column(errorsOf(api, 1), "part")).containsExactly("source");
      assertThat(column(errorsOf(api, 1), "lastGoodInUse")).containsExactly("false");
      assertThat(api.get("clusters").at("config").at("refused")).isEqualTo(BoolValue.FALSE);
      assertThat(column(api.get("clusters").at("config").at("withoutEffect"), "message"))
          .singleElement()
          .asString()
          .contains("teir");
    }
  }

  @Test
  void aPolicyThatAReloadLeavesWithoutEffectIsNamedUntilItIsMended() throws Exception {
    Workspace workspace = new Workspace(folder);
    Path config = configure(workspace);
    workspace.write("policies/library.yaml", Workspace.denyAll("never bound").split("---", -1)[0]);
    try (Gateway gateway = Gateway.start(config)) {
      Client api = new Client(Endpoint.of(gateway));
      Supplier<List<String>> unused =
          () -> column(api.get("clusters").at("config").at("withoutEffect"), "file");
      assertThat(unused.get()).isEmpty();
      workspace.write(
          "policies/tier.yaml",
          Workspace.TIER_POLICY.replace("policyName: tier", "policyName: teir"));
      await()
          .untilAsserted(
              () ->
                  assertThat(unused.get())
                      .isNotEmpty()
                      .allMatch(file -> file.endsWith("tier.yaml")));
      workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
      Files.writeString(config, "misspelt: true", StandardOpenOption.APPEND);
      await()
          .until(
              () ->
                  unused.get().isEmpty()
                      && api.get("clusters").at("config").at("refused") == BoolValue.TRUE);
    }
  }

  @Test
  void recordsThatCannotBeWrittenAreReportedAsDropped() throws Exception {
    Workspace workspace = new Workspace(folder);
    Path config = configure(workspace);
    workspace.write("kept/decisions", "a file is in the folder's place");
    try (Gateway gateway = Gateway.start(config)) {
      Client api = new Client(Endpoint.of(gateway));
      api.endpoint().validate("two", Reviews.request("shop", "tin"));
      await().until(() -> api.get("decisions").at("dropped").at("count").equals(IntValue.of(1)));
      assertThat(Instant.parse(api.get("decisions").at("dropped").at("last").text()))
          .isBefore(Instant.now());
    }
  }
}
