package dev.fleetgate.gateway.registration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.leader.LeaderRole;
import dev.fleetgate.gateway.registration.webhooks.InstalledWebhooks;
import dev.fleetgate.gateway.registration.webhooks.Probe;
import dev.fleetgate.gateway.registration.webhooks.Registration;
import dev.fleetgate.gateway.registration.webhooks.RegistrationStatus;
import dev.fleetgate.gateway.registration.webhooks.UrlSecrets;
import dev.fleetgate.gateway.registration.webhooks.WebhookAddress;
import dev.fleetgate.gateway.registration.webhooks.WebhookKind;
import dev.fleetgate.gateway.security.auth.SignedSecret;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.testing.PolledFleet;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.RefusingApi;
import dev.fleetgate.registry.ResourceEndpoint;
import io.vertx.core.Future;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretRotationTest {
  private static final String IN_FILE = "f11ef11ef11ef11ef11ef11ef11ef11e";

  @TempDir private Path folder;
  private ServerSocket silent;
  private PolledFleet fleet;
  private ClusterContext context;
  private Registration wanted;

  @BeforeEach
  void prepare() throws CannotRunException, IOException {
    silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    Workspace workspace = new Workspace(folder);
    workspace.write("secret", IN_FILE);
    workspace.write("policies/a.yaml", Workspace.denyAll("no"));
    workspace.write(
        "kubeconfig",
        """
        current-context: a
        contexts: [{name: a, context: {cluster: a}}]
        clusters: [{name: a, cluster: {server: "https://127.0.0.1:%d"}}]
        """
            .formatted(silent.getLocalPort()));
    fleet =
        new PolledFleet(
            workspace.configure(
                "{name: one, kubeconfig: kubeconfig, auth: {pathSecretFile: secret}, register: true}"));
    context = fleet.cluster("one");
    wanted =
        new Registration(
            context.compiled().server(),
            context.policies(),
            new WebhookAddress(URI.create("https://gate.example"), "one", IN_FILE, ""));
  }

  @AfterEach
  void close() throws IOException {
    fleet.close();
    silent.close();
  }

  private InstalledWebhooks holding(Registration gates, Value probe) {
    MapValue object = gates.object(WebhookKind.VALIDATING).orElseThrow();
    List<Value> webhooks =
        object.at("webhooks").items().stream().map(each -> Probe.is(each) ? probe : each).toList();
    Value stored = object.with("webhooks", ListValue.copyOf(webhooks));
    return InstalledWebhooks.read(
            new RefusingApi<Value>("only gets are answered") {
              @Override
              public Future<Optional<Value>> get(
                  ResourceEndpoint resource, String namespace, String name) {
                return Future.succeededFuture(
                    Optional.of(stored)
                        .filter(unused -> resource.equals(WebhookKind.VALIDATING.resource())));
              }
            })
        .await();
  }

  private InstalledWebhooks holding(Registration registration) {
    return holding(registration, registration.probe());
  }

  private Registration signed(String key, String cluster, long generation) {
    return wanted.withSecret(SignedSecret.of(key, cluster, generation));
  }

  @Test
  void aRotationUnderWayIsNoDrift() {
    Value staged = Probe.staged(signed(IN_FILE, "one", 8).probe());
    assertThat(holding(signed(IN_FILE, "one", 7), staged).compare(wanted))
        .isEqualTo(new RegistrationStatus(RegistrationStatus.State.IN_STEP, ""));
  }

  @Test
  void aSecretOfAnotherKeyOrClusterIsDrift() {
    for (Registration foreign : List.of(signed("other", "one", 7), signed(IN_FILE, "two", 70))) {
      InstalledWebhooks found = holding(foreign);
      assertThat(found.compare(wanted).detail()).contains("has a wrong URL");
      assertThat(UrlSecrets.withCurrent(wanted, found)).isEmpty();
    }
  }

  @Test
  void aNewGenerationFollowsOneFromAClockThatWasAhead() {
    long ahead = System.currentTimeMillis() + Duration.ofDays(3650).toMillis();
    Registration next = UrlSecrets.withNext(wanted, holding(signed(IN_FILE, "one", ahead)), 0);
    assertThat(SignedSecret.generation(next.address().secret())).hasValue(ahead + 1);
  }

  @Test
  void onlyTheFirstRotationWaitsForOtherReplicas() {
    InstalledWebhooks withFileSecret = holding(wanted);
    assertThat(isDue(Duration.ZERO, withFileSecret)).isFalse();
    assertThat(isDue(Duration.ofMinutes(10), withFileSecret)).isTrue();
    assertThat(isDue(Duration.ZERO, holding(signed(IN_FILE, "one", 7)))).isTrue();
  }

  private boolean isDue(Duration sinceTheStart, InstalledWebhooks found) {
    ServerSettings alone = context.compiled().server();
    ServerSettings replica =
        new ServerSettings(
            alone.stateDir(),
            alone.admission(),
            alone.admin(),
            "kube-system",
            List.of(),
            alone.history(),
            alone.providers());
    long now = System.nanoTime();
    SecretRotation rotation = new SecretRotation(replica, "one", now - sinceTheStart.toNanos());
    assertThat(rotation.tick(context, new LeaderRole.Pending(), now)).isFalse();
    assertThat(rotation.tick(context, new LeaderRole.Leader(), now)).isTrue();
    return rotation.isDue(wanted, found);
  }
}
