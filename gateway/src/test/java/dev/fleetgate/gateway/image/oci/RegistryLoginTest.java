package dev.fleetgate.gateway.image.oci;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.TestRegistry.Call;
import dev.fleetgate.gateway.testing.TestRegistry.Response;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.image.RegistryAccess.PullSecret;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.http.HttpServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class RegistryLoginTest extends RegistryFixture {
  private static final List<PullSecret> PULL = List.of(new PullSecret("shop", "pull"));

  private void useDockerConfig(String content) {
    workspace.write("config.json", content);
    configure("{dockerConfig: config.json}");
  }

  @Test
  void followsTheDockerConfigAsItChanges() {
    registry.requireBasic("gate", "first").push("app", "v1");
    assertThat(cause(digestOf(own("app:v1"), access())))
        .isEqualTo(registry.host() + " answered 401 to a request with no login");
    useDockerConfig(dockerConfig(registry.host(), "gate", "first"));
    found(digestOf(own("app:v1"), access()));

    registry.requireToken("gate", "second");
    assertThat(cause(digestOf(own("app:v1"), access())))
        .isEqualTo(registry.host() + " answered 401 to a request with the gateway's login");
    workspace.write("config.json", "\uFEFF" + dockerConfig(registry.url(), "gate", "second"));
    found(digestOf(own("app:v1"), access()));

    workspace.write("config.json", "{\"auths\": {");
    registry.requireToken("gate", "second");
    found(digestOf(own("app:v1"), access()));
  }

  @Test
  void reusesATokenAndSendsThePasswordOnlyToTheRealm() {
    registry.requireToken("gate", "secret").push("team/app", "v1");
    useDockerConfig(dockerConfig(registry.host(), "gate", "secret"));
    found(digestOf(own("team/app:v1"), access()));
    found(digestOf(own("team/app:v1"), access()));

    assertThat(registry.calls()).hasSize(4);
    assertThat(registry.calls())
        .filteredOn(call -> call.authorization().startsWith("Basic"))
        .extracting(call -> call.path() + "?" + call.query())
        .containsExactly("/token?scope=repository:team/app:pull&service=test");
  }

  @Test
  void tradesAnIdentityTokenForAnAccessToken() {
    registry.requireToken("unused", "re+fresh").push("app", "v1");
    useDockerConfig(
        "{\"auths\": {\"" + registry.host() + "\": {\"identitytoken\": \"re+fresh\"}}}");
    found(digestOf(own("app:v1"), access()));
    assertThat(lines(registry)).contains("POST /token");
  }

  @Test
  void noCredentialCrossesARedirectOrReachesAnotherRegistry() {
    TestRegistry store = closing(new TestRegistry());
    RegistryAccess both = naming(registry.host(), store.host());
    String first = registry.requireBasic("gate", "secret").push("app", "");
    String second = registry.push("app", "");
    registry.redirectBlobsTo(store);
    useDockerConfig(dockerConfig(registry.host(), "gate", "secret"));
    found(manifestOf(own("app@" + first), both));

    store.requireToken("gate", "secret");
    assertThat(cause(manifestOf(own("app@" + second), both)))
        .startsWith(store.host() + " answered 401");
    assertThat(cause(digestOf(image(store.host() + "/app:v1"), both))).endsWith("with no login");
    assertThat(store.calls()).extracting(Call::authorization).containsOnly("");
  }

  @Test
  void getsAnAnonymousTokenAtTheRegistryThatARedirectLeadsTo() {
    TestRegistry behind = closing(new TestRegistry()).requireToken("", "");
    String digest = behind.push("app", "v1");
    registry.intercept(call -> new Response(307, "", "Location", behind.url() + call.path()));
    useDockerConfig(dockerConfig(registry.host(), "gate", "secret"));

    assertThat(found(digestOf(own("app:v1"), naming(registry.host(), behind.host()))).text())
        .isEqualTo(digest);
    assertThat(behind.calls()).noneMatch(call -> call.authorization().startsWith("Basic"));
  }

  @Test
  void aPolicysPlainHttpNeverCarriesTheGatewaysLogin() {
    List<String> sent = new CopyOnWriteArrayList<>();
    HttpServer server =
        vertx
            .createHttpServer()
            .requestHandler(
                request -> {
                  sent.add(String.valueOf(request.getHeader("Authorization")));
                  request
                      .response()
                      .setStatusCode(401)
                      .putHeader("WWW-Authenticate", "Basic")
                      .end();
                });
    closing(server::close);
    String host = "plain.test:" + await(server.listen(0, "127.0.0.1")).actualPort();
    useDockerConfig(dockerConfig(host, "gate", "secret"));

    assertThat(cause(digestOf(image(host + "/app:v1"), naming(host)))).startsWith("cannot reach");
    assertThat(sent).isEmpty();
    assertThat(cause(digestOf(image(host + "/app:v1"), naming(host).withInsecure(true))))
        .endsWith("answered 401 to a request with no login");
    assertThat(sent).containsExactly("null");
  }

  @Test
  void runsOnlyAnAllowedHelperAndKeepsItsAnswer() throws IOException {
    registry.requireToken("helped", "secret").push("app", "v1");
    registry.push("other", "v1");
    helper(
        "vault", "cat >> \"$0.asked\"; echo '{\"Username\": \"helped\", \"Secret\": \"secret\"}'");
    Path asked = workspace.folder().resolve("docker-credential-vault.asked");
    useDockerConfig("{\"credHelpers\": {\"" + registry.host() + "\": \"vault\"}}");
    assertThat(cause(digestOf(own("app:v1"), access()))).endsWith("does not allow");
    assertThat(asked).doesNotExist();

    configure("{dockerConfig: config.json, credentialHelpers: [./docker-credential-vault]}");
    found(digestOf(own("app:v1"), access()));
    found(digestOf(own("other:v1"), access()));
    assertThat(Files.readString(asked)).isEqualTo(registry.host());
  }

  @Test
  void tellsAFailingHelperFromOneWithoutALogin() {
    registry.requireBasic("gate", "secret");
    helper("broken", "echo hunter2; exit 3");
    helper("empty", "echo credentials not found in native keychain; exit 1");
    configure(
        "{dockerConfig: config.json, credentialHelpers: [./docker-credential-broken, ./docker-credential-empty]}");

    workspace.write("config.json", "{\"credsStore\": \"broken\"}");
    assertThat(cause(digestOf(own("app:v1"), access())))
        .isEqualTo("the credential helper \"broken\" ended with status 3");
    workspace.write("config.json", "{\"credsStore\": \"empty\"}");
    assertThat(cause(digestOf(own("app:v1"), access()))).endsWith("with no login");
  }

  @Test
  void whatASecretReadServesNoOtherClusterOrTenant() {
    ImageReference image = own("app@" + registry.requireToken("team", "secret").push("app", ""));
    RegistryAccess fleet = access().withSecrets(PULL);
    putSecret("a", "pull", dockerConfig(registry.host(), "team", "secret"));
    found(manifestIn("a", image, fleet));

    assertThat(cause(manifestIn("a", image, access()))).endsWith("with no login");
    assertThat(cause(manifestIn("b", image, fleet))).endsWith("does not exist");
    putSecret("b", "pull", dockerConfig(registry.host(), "team", "wrong"));
    assertThat(cause(manifestIn("b", image, fleet))).endsWith("the login in Secret \"shop/pull\"");

    putSecret("b", "pull", dockerConfig(registry.host(), "team", "secret"));
    registry.close();
    RegistryAccess tenant =
        new RegistryAccess(List.of(NameGlob.parse("shop")), Set.of(registry.host()), PULL, false);
    found(manifestIn("a", image, fleet));
    cause(manifestIn("a", image, tenant));
    cause(manifestIn("b", image, fleet));
    putSecret("a", "pull", dockerConfig(registry.host(), "team", "revoked"));
    cause(manifestIn("a", image, fleet));
  }

  @Test
  void aTenantGetsTheGatewaysLoginOnlyForASharedRepository() {
    registry.requireToken("gate", "secret");
    ImageReference base = own("base/os@" + registry.push("base/os", ""));
    ImageReference bank = own("bank/app@" + registry.push("bank/app", "v1"));
    RegistryAccess tenant =
        new RegistryAccess(
            List.of(NameGlob.parse("shop")), Set.of(registry.host()), List.of(), false);
    useDockerConfig(dockerConfig(registry.host(), "gate", "secret"));
    found(manifestOf(base, access()));
    found(manifestOf(bank, access()));
    found(digestOf(own("bank/app:v1"), access()));
    registry.forgetCalls();

    assertThat(cause(manifestOf(base, tenant))).endsWith("registries.sharedWithTenants");
    configure("{dockerConfig: config.json, sharedWithTenants: ['%s/base/*']}", registry.host());
    found(manifestOf(base, tenant));
    assertThat(cause(manifestOf(bank, tenant))).contains("401");
    assertThat(cause(digestOf(own("bank/app:v1"), tenant))).contains("401");
    putSecret("a", "pull", dockerConfig(registry.host() + "/shop", "team", "secret"));
    assertThat(cause(manifestOf(bank, tenant.withSecrets(PULL)))).contains("401");
    configure("{}");
    assertThat(cause(manifestOf(bank, tenant))).endsWith("with no login");
    assertThat(registry.calls()).extracting(Call::authorization).containsOnly("");
  }

  @Test
  void aSecretForAnotherRegistryDoesNotKeepAnAnswerFromTheFleet() {
    ImageReference image = own("app@" + registry.requireBasic("gate", "secret").push("app", ""));
    useDockerConfig(dockerConfig(registry.host(), "gate", "secret"));
    putSecret("a", "pull", dockerConfig("elsewhere.test", "team", "secret"));
    found(manifestIn("a", image, access().withSecrets(PULL)));
    registry.close();
    found(manifestIn("b", image, access()));
  }

  @Test
  void oneAccountsRateLimitPausesNoOther() {
    registry.push("app", "v1");
    putSecret("a", "pull", dockerConfig(registry.host(), "team", "secret"));
    registry.failWith(429, "120");
    cause(digestOf(own("app:v1"), access().withSecrets(PULL)));
    registry.recover();
    found(digestOf(own("app:v1"), access()));
  }

  @Test
  void aSecretThatCannotBeReadMakesTheFactUnavailable() {
    registry.push("app", "v1");
    putSecret("a", "pull", new Lookup.Unavailable<>("403"));
    assertThat(cause(digestOf(own("app:v1"), access().withSecrets(PULL))))
        .isEqualTo("Secret \"shop/pull\" cannot be read: 403");
    putSecret("a", "pull", "hunter2");
    assertThat(cause(digestOf(own("app:v1"), access().withSecrets(PULL))))
        .isEqualTo("Secret \"shop/pull\" holds no valid .dockerconfigjson");
  }

  private void helper(String name, String script) {
    Path file = workspace.write("docker-credential-" + name, "#!/bin/sh\n" + script + "\n");
    assertThat(file.toFile().setExecutable(true)).isTrue();
  }
}
