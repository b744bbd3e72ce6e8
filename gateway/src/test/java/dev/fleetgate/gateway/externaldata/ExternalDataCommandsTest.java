package dev.fleetgate.gateway.externaldata;

import static dev.fleetgate.gateway.externaldata.ProviderFleet.constraint;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.cli.suite.CaseResult;
import dev.fleetgate.gateway.cli.suite.TestFiles;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.gateway.testing.Records;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExternalDataCommandsTest {
  private static final String SET =
      "{name: fleet, path: fleet.yaml, providerAddresses: {checker: ADDRESS}}";

  @TempDir private Path folder;
  private TestProvider provider;
  private ProviderFleet fleet;

  @BeforeEach
  void writeFleet() throws Exception {
    provider = new TestProvider();
    fleet = ProviderFleet.in(folder, provider, "shop");
    fleet.write(
        "fleet.yaml",
        ProviderFleet.TEMPLATE,
        provider.manifest("checker", TestProvider.HOST, 20),
        constraint("shop", "checker"));
  }

  @AfterEach
  void stopProvider() {
    provider.close();
  }

  @Test
  void anAnswerIsExplainedReplayedAndAuditedAndASecretsKeyIsNotRecorded() throws Exception {
    Path config = fleet.configure(SET, "");
    MapValue secret =
        Reviews.request("shop", "")
            .with("kind", ObjectType.SECRET.toValue())
            .with("resource", new ApiResource("", "v1", "secrets").toValue())
            .with("object", Json.parse("{\"stringData\": {\"key\": \"bad-password\"}}"));
    try (Gateway running = Gateway.start(config)) {
      Endpoint gateway = Endpoint.of(running);
      MapValue request =
          ProviderFleet.request("shop", "bad-a").with("uid", new StringValue("first"));
      assertThat(Endpoint.verdict(gateway.validate("one", request)))
          .isEqualTo("403 [in-shop] bad-a is unsigned");
      assertThat(Endpoint.verdict(gateway.validate("two", secret)))
          .isEqualTo("403 [in-shop] bad-password is unsigned");
      await()
          .untilAsserted(
              () ->
                  assertThat(
                          gateway
                              .admin(
                                  "/api/v1/decisions/first", "Authorization", "Bearer admin-token")
                              .body())
                      .contains("\"explanation\"", "the answer of provider \\\"checker\\\""));
    }
    assertThat(Records.in(fleet.workspace())).hasSize(2);
    assertThat(Records.everything(fleet.workspace())).doesNotContain("bad-password");

    provider.calls.clear();
    String set = "fleet=" + folder.resolve("fleet.yaml");
    assertThat(
            Ran.command("replay", config, "--cluster", "one", "--policy-set", set).expect(0).out())
        .isEqualTo(
            "1 replayed: 0 newly denied, 0 newly allowed, 0 mutated differently, 0 undetermined\n");
    assertThat(provider.calls).isEmpty();
    assertThat(Ran.command("audit", config).expect(1).out()).contains("bad-stored is unsigned");
  }

  @Test
  void aConfiguredCertificateIsFollowedAsItRotates() throws Exception {
    Identity authority = Identity.authority("clients");
    Identity first = authority.client("CN=first");
    Identity second = authority.client("CN=second");
    provider.clientAuthority = fleet.write("clients.crt", authority.pem());
    Path config =
        fleet.configure(
            SET,
            "externalData: {cacheTtl: 0, clientCertificate: {certFile: tls.crt, keyFile: tls.key}}");
    try (Gateway running = Gateway.start(config)) {
      Endpoint gateway = Endpoint.of(running);
      Supplier<String> verdict = () -> ProviderFleet.verdict(gateway, "one", "shop", "a");
      assertThat(verdict.get())
          .startsWith("503")
          .contains("cannot read the gateway's client certificate", "tls.crt");

      fleet.write("tls.crt", first.pem());
      fleet.write("tls.key", first.keyPem());
      assertThat(verdict.get()).isEqualTo("allowed");
      fleet.write("tls.crt", second.pem());
      assertThat(verdict.get()).as("with half of the new pair").isEqualTo("allowed");
      fleet.write("tls.key", second.keyPem());
      assertThat(verdict.get()).isEqualTo("allowed");

      Identity stranger = Identity.authority("others").client("CN=stranger");
      fleet.write("tls.crt", stranger.pem());
      fleet.write("tls.key", stranger.keyPem());
      assertThat(verdict.get()).startsWith("503");
    }
    assertThat(provider.calls)
        .extracting(TestProvider.Call::client)
        .containsExactly("CN=first", "CN=first", "CN=second");
  }

  @Test
  void checkNamesTheKeysThatAProviderNeeds() {
    assertThat(Ran.command("check", fleet.configure(SET, "")).expect(0).toString())
        .doesNotContain("providerAddresses");
    assertThat(
            Ran.command("check", fleet.configure("{name: fleet, path: fleet.yaml}", ""))
                .expect(0)
                .toString())
        .contains("looks like a Service's name", "providerAddresses");

    fleet.write(
        "team.yaml",
        provider.manifest("own", TestProvider.HOST, 1),
        ProviderFleet.mutator("shop", "provider: checker"));
    Path config = fleet.configure(SET + ", {name: team, path: team.yaml, namespaces: [shop]}", "");
    assertThat(Ran.command("check", config).toString())
        .contains(
            "a tenant's Provider \"own\" needs an address in its policy set's providerAddresses",
            "Provider \"checker\" is not a Provider of the fleet that allowedProviders lists");
  }

  @Test
  void aSuiteStatesTheAnswerInItsInventory() {
    fleet.write("template.yaml", ProviderFleet.TEMPLATE);
    fleet.write("constraint.yaml", constraint("shop", "checker"));
    String pod =
        "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}, spec: {containers: [{image: %s}]}}";
    fleet.write("a.yaml", pod.formatted("a"));
    fleet.write("b.yaml", pod.formatted("b"));
    fleet.write(
        "answers.yaml",
        """
        apiVersion: externaldata.gatekeeper.sh/v1beta1
        kind: ProviderResponse
        metadata: {name: checker}
        response: {items: [{key: a, value: fine}, {key: b, error: is unsigned}]}
        """);
    Path suite =
        fleet.write(
            "suite.yaml",
            """
            apiVersion: test.gatekeeper.sh/v1alpha1
            kind: Suite
            tests:
              - name: checked
                template: template.yaml
                constraint: constraint.yaml
                cases:
                  - {name: a, object: a.yaml, inventory: [answers.yaml], assertions: [{violations: 0}]}
                  - {name: b, object: b.yaml, inventory: [answers.yaml], assertions: [{violations: 1, message: b is unsigned}]}
                  - {name: unstated, object: a.yaml, assertions: [{violations: 0}]}
            """);
    assertThat(TestFiles.find(suite, new Problems()).get(0).get())
        .extracting(result -> result.outcome() == CaseResult.Outcome.PASSED)
        .containsExactly(true, true, false);
  }
}
