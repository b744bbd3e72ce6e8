package dev.fleetgate.gateway.image.oci;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.TestRegistry.Response;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageManifest;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegistryClientTest extends RegistryFixture {
  @Test
  void readsATagAnIndexAndAPlatformsConfiguration() {
    String arm = registry.push("team/app", "", "{\"User\": \"arm\"}");
    String amd = registry.push("team/app", "", "{\"User\": \"amd\"}");
    String digest = registry.pushIndex("team/app", "v1", Map.of("arm64", arm, "amd64", amd));

    assertThat(found(digestOf(own("team/app:v1"), access())).text()).isEqualTo(digest);
    ImageManifest.Content index =
        ImageManifest.Content.decode(found(manifestOf(own("team/app@" + digest), access())));
    assertThat(index.isIndex()).isTrue();
    assertThat(index.childFor("linux", "arm64")).contains(arm);
    assertThat(index.childFor("windows", "amd64")).isEmpty();
    Value child = found(manifestOf(own("team/app@" + amd), access()));
    assertThat(child.at("config").at("config").at("User").text()).isEqualTo("amd");
    assertThat(lines(registry).get(0)).isEqualTo("HEAD /v2/team/app/manifests/v1");
  }

  @Test
  void onlyA404IsAbsent() {
    assertThat(digestOf(own("app:none"), access())).isEqualTo(new Lookup.Absent<>());
    registry.push("app", "v1");
    for (int status : new int[] {204, 400, 401, 403, 500, 502, 503, 504}) {
      registry.failWith(status, "");
      assertThat(cause(digestOf(own("app:v1"), access())))
          .isEqualTo(registry.host() + " answered " + status);
    }
    registry.close();
    assertThat(cause(digestOf(own("app:v1"), access())))
        .startsWith("cannot reach " + registry.host());
  }

  @Test
  void resolvesATagAtARegistryThatLacksHead() {
    String digest = registry.push("app", "v1");
    registry.intercept(call -> call.method().equals("HEAD") ? new Response(405, "") : null);
    assertThat(found(digestOf(own("app:v1"), access())).text()).isEqualTo(digest);

    registry.intercept(call -> new Response(200, "{}"));
    assertThat(found(digestOf(own("app:v1"), access())).text())
        .isEqualTo(TestRegistry.digestOf("{}".getBytes(UTF_8)));
  }

  @Test
  void refusesContentThatDoesNotMatchItsDigest() {
    String swapped = registry.push("app", "");
    registry.replace(swapped, registry.content(registry.push("app", "")));
    String digest = registry.push("app", "");
    registry.intercept(call -> call.path().contains("/blobs/") ? new Response(200, "{}") : null);

    for (String each : List.of(swapped, digest)) {
      assertThat(cause(manifestOf(own("app@" + each), access())))
          .isEqualTo(registry.host() + " sent content that does not match its digest");
    }
  }

  @Test
  void refusesADescriptorThatWouldLeaveTheRepository() {
    byte[] manifest = "{\"config\": {\"digest\": \"../../other\"}}".getBytes(UTF_8);
    String digest = registry.putManifest("app", "", TestRegistry.MANIFEST, manifest);
    assertThat(cause(manifestOf(own("app@" + digest), access()))).contains("malformed digest");
    assertThat(registry.calls()).hasSize(1);
  }

  @Test
  void hangsUpOnAnAnswerWithoutEnd() {
    Promise<Void> closed = Promise.promise();
    Buffer chunk = Buffer.buffer(new byte[256 << 10]);
    HttpServer server =
        await(
            vertx
                .createHttpServer()
                .requestHandler(
                    request -> {
                      request.response().setChunked(true);
                      long timer = vertx.setPeriodic(2, unused -> request.response().write(chunk));
                      request
                          .connection()
                          .closeHandler(
                              unused -> {
                                vertx.cancelTimer(timer);
                                closed.tryComplete();
                              });
                    })
                .listen(0, "127.0.0.1"));
    closing(server::close);
    String host = "127.0.0.1:" + server.actualPort();

    assertThat(cause(manifestOf(image(host + "/app@sha256:" + "0".repeat(64)), naming(host))))
        .isEqualTo("an answer of " + host + " is above 4 MiB");
    await(closed.future());
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 503})
  void leavesARegistryAloneForAsLongAsItAsks(int status) {
    TestRegistry other = closing(new TestRegistry());
    other.push("app", "v1");
    registry.failWith(status, "120");

    assertThat(digestOf(own("app:v1"), access()))
        .isEqualTo(
            new Lookup.Unavailable<>(
                registry.host() + " answered " + status + ", and is asked again in 120 s",
                Duration.ofMinutes(2),
                false));
    registry.recover();
    assertThat(cause(digestOf(own("second:v1"), access()))).contains("limits its rate");
    assertThat(registry.calls()).hasSize(1);
    found(digestOf(image(other.host() + "/app:v1"), naming(other.host())));
  }

  @Test
  void asksAgainWhenThePauseIsOver() {
    registry.push("app", "v1");
    registry.failWith(429, "");
    cause(digestOf(own("app:v1"), access()));
    registry.recover();
    Awaitility.await().until(() -> digestOf(own("app:v1"), access()) instanceof Lookup.Found);
    assertThat(registry.calls()).hasSize(2);
  }

  @Test
  void findsReferrersThroughTheApiOrElseTheTag() {
    String subject = registry.push("app", "");
    assertThat(found(referrers(subject, access())).items()).isEmpty();

    String tagged = registry.push("app", "");
    String listed = registry.push("app", "");
    registry.pushIndex("app", tagged.replace(':', '-'), Map.of("amd64", listed));
    assertThat(found(referrers(tagged, access())).items()).containsExactly(new StringValue(listed));

    String other = registry.serveReferrers().push("app", "");
    byte[] manifest = ("{\"subject\": {\"digest\": \"" + other + "\"}}").getBytes(UTF_8);
    String referrer = registry.putManifest("app", "", TestRegistry.MANIFEST, manifest);
    assertThat(found(referrers(other, access())).items())
        .containsExactly(new StringValue(referrer));

    registry.intercept(call -> call.path().contains("/referrers/") ? new Response(500, "") : null);
    assertThat(cause(referrers(listed, access()))).endsWith("answered 500");
  }

  @Test
  void followsPagesOfReferrersButNotToAPrivateHostOrWithoutEnd() {
    String first = "sha256:" + "1".repeat(64);
    String second = "sha256:" + "2".repeat(64);
    registry.intercept(
        call -> call.query().isEmpty() ? page(first, "<?last=1>; rel=\"next\"") : page(second, ""));
    assertThat(found(referrers(first, access())))
        .isEqualTo(ListValue.ofStrings(List.of(first, second)));
    assertThat(lines(registry)).containsOnly("GET /v2/app/referrers/" + first);

    TestRegistry inner = closing(new TestRegistry());
    registry.intercept(call -> page(first, "<" + inner.url() + "/more>; rel=next"));
    assertThat(cause(referrers(second, access()))).contains("is at a private address");
    assertThat(inner.calls()).isEmpty();

    registry.intercept(call -> page(first, "</again>; rel=next"));
    assertThat(cause(referrers(second, access()))).contains("more than 32 pages");
  }

  @Test
  void asksMirrorsInOrderInPlaceOfTheRegistry() {
    TestRegistry broken = closing(new TestRegistry());
    broken.failWith(502, "");
    String digest = registry.push("hub/library/app", "v1");
    configure(
        "{hosts: [{host: docker.io, mirrors: ['%s', '%s/hub']}]}", broken.host(), registry.host());

    assertThat(found(digestOf(image("app:v1"), naming())).text()).isEqualTo(digest);
    assertThat(digestOf(image("app:v2"), naming())).isEqualTo(new Lookup.Absent<>());
    assertThat(lines(broken)).contains("HEAD /v2/library/app/manifests/v1");
    registry.failWith(500, "");
    assertThat(cause(digestOf(image("app:v1"), naming())))
        .isEqualTo(broken.host() + " answered 502; " + registry.host() + " answered 500");
    assertThat(resolved).isEmpty();
  }

  private static Response page(String digest, String link) {
    String body = "{\"manifests\": [{\"digest\": \"" + digest + "\"}]}";
    return new Response(200, body, "Content-Type", TestRegistry.INDEX, "Link", link);
  }

  private Lookup<Value> referrers(String subject, RegistryAccess access) {
    RegistryQuery<ImageManifest> query =
        (key, client) ->
            client
                .referrers(key.image())
                .map(all -> ListValue.from(all, each -> new StringValue(each.digest())))
                .map(RegistryQuery.Answer::brief);
    return await(
        Registries.of(context)
            .provider("a", clusterFacts("a"), query)
            .fetch(new ImageManifest(own("app@" + subject), access), System.nanoTime()));
  }
}
