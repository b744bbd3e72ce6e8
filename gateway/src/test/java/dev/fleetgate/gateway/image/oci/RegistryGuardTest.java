package dev.fleetgate.gateway.image.oci;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.TestRegistry.Response;
import dev.fleetgate.policies.spi.image.ImageReference;
import io.vertx.core.http.HttpServer;
import io.vertx.core.net.NetClient;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every server here is the test's own, on loopback. */
class RegistryGuardTest extends RegistryFixture {
  private static final String PRIVATE = "is at a private address";

  @Test
  void callsAPrivateHostOnlyIfItIsNamedInFull() {
    registry.push("app", "v1");
    assertThat(cause(digestOf(own("app:v1"), naming()))).contains(PRIVATE);
    assertThat(cause(digestOf(own("app:v1"), naming("127.0.0.1")))).contains(PRIVATE);
    ImageReference byName = image("alias.test:" + registry.port() + "/app:v1");
    assertThat(cause(digestOf(byName, access().withInsecure(true)))).contains(PRIVATE);
    assertThat(registry.calls()).isEmpty();

    found(digestOf(own("app:v1"), access()));
    configure("{hosts: [{host: '%s'}]}", registry.host());
    found(digestOf(own("app:v1"), naming()));
  }

  @Test
  void aCachedAnswerOfAPrivateHostServesNobodyWhoMayNotCallIt() {
    ImageReference image = own("app@" + registry.push("app", ""));
    found(manifestOf(image, access()));
    assertThat(cause(manifestOf(image, naming()))).contains(PRIVATE);

    configure("{hosts: [{host: '%s'}]}", registry.host());
    found(manifestOf(image, naming()));
    configure("{}");
    assertThat(cause(manifestOf(image, naming()))).contains(PRIVATE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2130706433",
        "0x7f000001",
        "0x7f.1",
        "127.1",
        "0177.0.0.1",
        "127.0.0.01",
        "[::ffff:7f00:1]"
      })
  void refusesOtherSpellingsOfLoopback(String host) {
    ImageReference image = image(host + ":" + registry.port() + "/app:v1");
    assertThat(digestOf(image, access().withInsecure(true)).isForbidden()).isTrue();
    assertThat(registry.calls()).isEmpty();
    assertThat(resolved).isEmpty();
  }

  @Test
  void judgesRedirectsAndTokenRealmsAlike() {
    TestRegistry inner = closing(new TestRegistry());
    for (String url : List.of(inner.url(), "http://inner.test:" + inner.port())) {
      registry.intercept(call -> new Response(302, "", "Location", url + call.path()));
      assertThat(cause(digestOf(own("app:v1"), access()))).contains(PRIVATE);
      registry.intercept(
          call -> new Response(401, "", "WWW-Authenticate", "Bearer realm=\"" + url + "/token\""));
      assertThat(cause(digestOf(own("app:v1"), access()))).contains(PRIVATE);
    }
    assertThat(inner.calls()).isEmpty();

    registry.intercept(
        call -> new Response(302, "", "Location", "file:///" + workspace.folder().getFileName()));
    assertThat(cause(digestOf(own("app:v1"), access()))).contains("no valid HTTP or HTTPS URL");
    registry.intercept(call -> new Response(302, "", "Location", call.path()));
    assertThat(cause(digestOf(own("app:v1"), access()))).endsWith("redirects without end");
  }

  @Test
  void connectsToTheAddressThatWasCheckedAndVerifiesTheName() throws Exception {
    Identity authority = Identity.authority("registries");
    TestRegistry secure = closing(new TestRegistry(authority.serverFor("secure.test")));
    String digest = secure.push("app", "v1");
    String host = "secure.test:" + secure.port();
    String other = "other.test:" + secure.port();
    assertThat(cause(digestOf(image(host + "/app:v1"), naming(host)))).contains("PKIX");

    workspace.write("ca.pem", Identity.authority("earlier").pem());
    configure("{hosts: [{host: '%s', caFile: ca.pem}, {host: '%s', caFile: ca.pem}]}", host, other);
    assertThat(cause(digestOf(image(host + "/app:v1"), naming()))).contains("PKIX");
    workspace.write("ca.pem", "\uFEFF" + authority.pem().replace("\n", "\r\n"));
    resolved.clear();
    assertThat(found(digestOf(image(host + "/app:v1"), naming())).text()).isEqualTo(digest);
    assertThat(resolved).containsExactly("secure.test");
    assertThat(cause(digestOf(image(other + "/app:v1"), naming()))).contains("other.test found");

    secure.intercept(call -> new Response(307, "", "Location", registry.url() + call.path()));
    assertThat(cause(digestOf(image(host + "/app:v1"), access()))).endsWith("without TLS");
    assertThat(registry.calls()).isEmpty();
  }

  @Test
  void givesAProxyANameOnlyIfThatNeedsNoCheck() throws Exception {
    Identity authority = Identity.authority("registries");
    TestRegistry secure = closing(new TestRegistry(authority.serverFor("secure.test")));
    secure.push("app", "v1");
    ImageReference image = image("secure.test:" + secure.port() + "/app:v1");
    List<String> tunnels = new CopyOnWriteArrayList<>();
    workspace.write("ca.pem", authority.pem());
    workspace.write("proxy-login", "gate:pass:word\n");
    String section =
        "{caFile: ca.pem, proxy: {url: 'http://127.0.0.1:%d', credentialsFile: proxy-login, blocksPrivateAddresses: %b}}";
    int port = proxyTo(secure, tunnels);

    configure(section, port, false);
    assertThat(cause(digestOf(image, naming()))).contains(PRIVATE);
    assertThat(tunnels).isEmpty();
    resolved.clear();
    found(digestOf(image, naming(image.registry())));
    assertThat(tunnels)
        .containsExactly(image.registry() + " " + TestRegistry.basic("gate", "pass:word"));

    configure(section, port, true);
    found(digestOf(image, naming()));
    assertThat(cause(digestOf(image("[::1]:" + secure.port() + "/app:v1"), naming())))
        .contains(PRIVATE);
    assertThat(resolved).isEmpty();
  }

  /** Whatever it is asked for, it connects to this registry. */
  private int proxyTo(TestRegistry target, List<String> tunnels) {
    NetClient client = vertx.createNetClient();
    HttpServer proxy =
        vertx
            .createHttpServer()
            .requestHandler(
                request -> {
                  tunnels.add(request.uri() + " " + request.getHeader("Proxy-Authorization"));
                  request.pause();
                  client
                      .connect(target.port(), "127.0.0.1")
                      .onSuccess(
                          far ->
                              request
                                  .toNetSocket()
                                  .onSuccess(
                                      near -> {
                                        near.pipeTo(far);
                                        far.pipeTo(near);
                                      }));
                });
    closing(proxy::close);
    closing(client::close);
    return await(proxy.listen(0, "127.0.0.1")).actualPort();
  }
}
