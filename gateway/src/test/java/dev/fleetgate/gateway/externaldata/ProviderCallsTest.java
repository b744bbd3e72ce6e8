package dev.fleetgate.gateway.externaldata;

import static dev.fleetgate.gateway.externaldata.ProviderFleet.constraint;
import static dev.fleetgate.gateway.externaldata.ProviderFleet.mutator;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One gateway and one provider. Each test has keys of its own, since they share the cache. */
class ProviderCallsTest {
  @TempDir private static Path folder;
  private static TestProvider provider;
  private static Gateway running;
  private static Endpoint gateway;

  @BeforeAll
  static void start() throws Exception {
    provider = new TestProvider();
    ProviderFleet fleet =
        ProviderFleet.in(
            folder, provider, "shop", "hasty", "misnamed", "down", "lenient", "team", "outsider");
    fleet.write(
        "fleet.yaml",
        ProviderFleet.TEMPLATE,
        provider.manifest("checker", TestProvider.HOST, 20),
        provider.manifest("hasty", TestProvider.HOST, 1),
        provider.manifest("misnamed", "other.security.svc", 20),
        provider.manifest("down", TestProvider.HOST, 20),
        constraint("shop", "checker"),
        constraint("hasty", "hasty"),
        constraint("misnamed", "misnamed"),
        constraint("down", "down"),
        mutator("shop", "provider: checker"),
        mutator("lenient", "provider: checker, failurePolicy: UseDefault, default: fallback"));
    fleet.write("team.yaml", constraint("team", "checker"));
    fleet.write("outsider.yaml", constraint("outsider", "checker"));
    String stopped;
    try (TestProvider other = new TestProvider()) {
      stopped = other.address();
    }
    running =
        Gateway.start(
            fleet.configure(
                """
                {name: fleet, path: fleet.yaml,
                  providerAddresses: {checker: ADDRESS, hasty: ADDRESS, misnamed: ADDRESS, down: "%s"}},
                  {name: team, path: team.yaml, namespaces: [team], allowedProviders: [checker]},
                  {name: outsider, path: outsider.yaml, namespaces: [outsider]}"""
                    .formatted(stopped),
                ""));
    gateway = Endpoint.of(running);
    assertThat(verdict("shop", "first")).isEqualTo("allowed");
  }

  @AfterAll
  static void stop() {
    running.close();
    provider.close();
  }

  @BeforeEach
  void reset() {
    provider.calls.clear();
    provider.behaviour = TestProvider::answer;
  }

  private static String verdict(String namespace, String... images) {
    return ProviderFleet.verdict(gateway, "one", namespace, images);
  }

  /** The values of the patch, or the denial. */
  private static String mutation(String namespace, String timeout, String... images) {
    Value response =
        Endpoint.responseOf(
            gateway.post(
                "/clusters/one/mutate?timeout=" + timeout,
                Reviews.review(ProviderFleet.request(namespace, images))));
    return response.at("patch").isNull()
        ? Endpoint.verdict(response)
        : Json.parse(Base64.getDecoder().decode(response.at("patch").text())).items().stream()
            .map(operation -> operation.at("value").text())
            .collect(Collectors.joining(" "));
  }

  @Test
  void onlyTheKeysThatAreNotCachedAreSentAndInOneCall() {
    assertThat(verdict("shop", "a", "b")).isEqualTo("allowed");
    assertThat(verdict("shop", "b", "a")).isEqualTo("allowed");
    assertThat(verdict("shop", "a", "bad-c", "d")).isEqualTo("403 [in-shop] bad-c is unsigned");

    assertThat(provider.asked()).containsExactly(List.of("a", "b"), List.of("bad-c", "d"));
    assertThat(provider.calls.get(0).client()).isEqualTo("CN=Fleetgate external data client");
  }

  @Test
  void anAnswerServesNoOtherClusterOrTenant() {
    assertThat(verdict("shop", "own")).isEqualTo("allowed");
    assertThat(ProviderFleet.verdict(gateway, "two", "shop", "own")).isEqualTo("allowed");
    assertThat(verdict("team", "own")).isEqualTo("allowed");
    assertThat(verdict("team", "own")).isEqualTo("allowed");

    assertThat(provider.asked()).hasSize(3);
  }

  @Test
  void aTenantCallsNoProviderThatItIsNotAllowed() {
    assertThat(verdict("outsider", "e"))
        .startsWith("503")
        .endsWith(
            "is not a Provider of the fleet that allowedProviders lists for policy set \"outsider\"");
    assertThat(provider.calls).isEmpty();
  }

  @Test
  void aCallOutlastsItsRequestAndServesThoseThatFollow() {
    CountDownLatch release = new CountDownLatch(1);
    provider.behaviour =
        (exchange, keys) -> {
          release.await();
          TestProvider.answer(exchange, keys);
        };
    String review = Reviews.review(ProviderFleet.request("shop", "slow"));
    for (int i = 0; i < 2; i++) {
      Value response =
          Endpoint.responseOf(gateway.post("/clusters/one/validate?timeout=1s", review));
      assertThat(Endpoint.verdict(response)).startsWith("503");
    }
    CompletableFuture<HttpResponse<String>> waiting =
        gateway.postLater("/clusters/one/validate?timeout=20s", review);
    release.countDown();

    assertThat(Endpoint.verdict(Endpoint.responseOf(waiting.join()))).isEqualTo("allowed");
    assertThat(provider.asked()).containsExactly(List.of("slow"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          200 | {"response": {"systemError": "no\\ndatabase"}} | it reports a system error: no database
          200 | {"Response": {"SystemError": "no database"}}   | it reports a system error: no database
          500 | {"response": {"systemError": "no database"}}   | it answered 500: no database
          500 | {"response": {"items": []}}                    | it answered 500
          302 | ''                                             | it answered 302
          200 | ''                                             | it is not JSON
          200 | <html>                                         | it is not JSON
          200 | {}                                             | it has no response
          200 | {"response": {"items": {}}}                    | items has the wrong type
          200 | {"response": {"items": [7]}}                   | an item is not an object
          200 | {"response": {"items": [{"error": true}]}}     | error has the wrong type
          """)
  void aFailureIsNeitherAPassNorCached(int status, String body, String cause) {
    String key = UUID.randomUUID().toString();
    provider.behaviour = (exchange, keys) -> TestProvider.send(exchange, status, body);
    assertThat(verdict("shop", key))
        .startsWith("503 the answer of provider \"checker\" of cluster \"one\" is unavailable: ")
        .endsWith(cause);

    provider.behaviour = TestProvider::answer;
    assertThat(verdict("shop", key)).isEqualTo("allowed");
  }

  @Test
  void aProviderThatIsDownOrHasAnotherNameIsUnavailable() {
    assertThat(verdict("down", "f")).startsWith("503").contains("cannot reach 127.0.0.1:");
    assertThat(verdict("misnamed", "f")).startsWith("503").contains("other.security.svc");
    assertThat(provider.calls).isEmpty();
  }

  @Test
  void anAnswerThatTricklesIsCutOffAtTheTimeout() {
    CompletableFuture<Void> closed = new CompletableFuture<>();
    provider.behaviour =
        (exchange, keys) -> {
          exchange.sendResponseHeaders(200, 0);
          try {
            while (!closed.isDone()) {
              exchange.getResponseBody().write(' ');
              exchange.getResponseBody().flush();
              Thread.sleep(50);
            }
          } catch (IOException cutOff) {
            closed.complete(null);
          }
        };
    await()
        .until(
            () ->
                verdict("hasty", "g").endsWith("no answer within 1 s")
                    && !provider.calls.isEmpty());
    await().until(closed::isDone);
  }

  @Test
  void anAnswerOrACallAboveItsLimitIsUnavailable() {
    provider.behaviour = (exchange, keys) -> TestProvider.send(exchange, 200, " ".repeat(5 << 20));
    assertThat(verdict("shop", "h")).startsWith("503").endsWith("is above 4 MiB");
    assertThat(
            verdict("shop", IntStream.range(0, 5001).mapToObj(i -> "k" + i).toArray(String[]::new)))
        .endsWith("a call may have 5000 keys, of 1048576 characters in all");
    assertThat(provider.calls).hasSize(1);
  }

  @Test
  void aRateLimitPausesOnlyItsOwnCaller() {
    provider.behaviour =
        (exchange, keys) -> {
          exchange.getResponseHeaders().add("Retry-After", "60");
          TestProvider.send(exchange, 429, "");
        };
    assertThat(ProviderFleet.verdict(gateway, "two", "team", "i"))
        .endsWith("it answered 429, and is asked again in 60 s");
    provider.behaviour = TestProvider::answer;

    assertThat(ProviderFleet.verdict(gateway, "two", "team", "j"))
        .startsWith("503")
        .contains("it limits its rate");
    assertThat(ProviderFleet.verdict(gateway, "two", "shop", "j")).isEqualTo("allowed");
    assertThat(provider.asked()).containsExactly(List.of("i"), List.of("j"));
    assertThat(gateway.metric("fleetgate_provider_calls_total{result=\"throttled\"}"))
        .isGreaterThanOrEqualTo(2);
  }

  @Test
  void aMutatorWritesNothingFromTheCache() {
    assertThat(verdict("shop", "m", "n")).isEqualTo("allowed");
    assertThat(mutation("shop", "10s", "m", "n")).isEqualTo("m-ok n-ok");
    assertThat(provider.asked()).containsExactly(List.of("m", "n"), List.of("m", "n"));
  }

  @Test
  void aMutatorsFailurePolicyCoversAFailureAndTheDeadline() {
    provider.behaviour = (exchange, keys) -> TestProvider.send(exchange, 500, "");
    assertThat(mutation("shop", "10s", "o")).startsWith("503");
    assertThat(mutation("lenient", "10s", "p")).isEqualTo("fallback");

    CountDownLatch release = new CountDownLatch(1);
    provider.behaviour =
        (exchange, keys) -> {
          release.await();
          TestProvider.answer(exchange, keys);
        };
    assertThat(mutation("lenient", "2s", "q")).isEqualTo("fallback");
    await().until(() -> provider.calls.size() == 3);
    release.countDown();
  }
}
