package dev.fleetgate.gateway.admin.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.security.auth.PeerSession;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PeersTest {
  private final Vertx vertx = Vertx.vertx();

  @AfterEach
  void stop() {
    vertx.close().await();
  }

  private URI serve(Handler<HttpServerRequest> handler) {
    return URI.create(
        "http://127.0.0.1:"
            + vertx
                .createHttpServer()
                .requestHandler(handler)
                .listen(0, "127.0.0.1")
                .await()
                .actualPort());
  }

  private List<PeerReply> ask(Duration timeout, URI... urls) {
    try (Peers peers = new Peers(vertx, List.of(urls), () -> "token")) {
      return peers.ask("/part", timeout).await();
    }
  }

  private void assertFails(Handler<HttpServerRequest> handler, Duration timeout, String error) {
    URI url = serve(handler);
    assertThat(ask(timeout, url)).containsExactly(new PeerReply.Failed(url.toString(), error));
  }

  @Test
  void countsEachAddressOnce() {
    List<URI> urls =
        Stream.of(1, 2, 2).map(port -> URI.create("http://127.0.0.1:" + port)).toList();
    try (Peers peers = new Peers(vertx, urls, () -> "")) {
      await().atMost(Duration.ofSeconds(60)).until(() -> peers.addressCount() == 2);
    }
  }

  @Test
  void anAnswerThatDoesNotComeFromTheTokenIsRefused() {
    String challenge = PeerSession.SCHEME + " " + "0".repeat(32);
    for (boolean challenges : List.of(false, true)) {
      assertFails(
          request -> {
            if (challenges && PeerSession.SCHEME.equals(request.getHeader("Authorization"))) {
              request.response().setStatusCode(401).putHeader("WWW-Authenticate", challenge).end();
            } else {
              request.response().putHeader(Peers.REPLICA, "other").end("{}" + " ".repeat(50));
            }
          },
          Duration.ofSeconds(20),
          "the answer is not encrypted with the admin token");
    }
  }

  @Test
  void anAddressIsAskedOnceAndWithoutATokenIsSentNoCredentials() {
    URI url =
        serve(
            request ->
                request
                    .response()
                    .putHeader(Peers.REPLICA, "other")
                    .end(String.valueOf(request.getHeader("Authorization"))));
    try (Peers peers = new Peers(vertx, List.of(url, url), () -> "")) {
      assertThat(peers.ask("/part", Duration.ofSeconds(20)).await())
          .containsExactly(new PeerReply.Answered(url.toString(), "other", Buffer.buffer("null")));
    }
  }

  @Test
  void theUriIsSentAsItWasSigned() {
    String uri = "/part?text=a%20b%2Bc+d&set=%7Bx%7D&text=&flag";
    URI url =
        serve(request -> request.response().putHeader(Peers.REPLICA, "other").end(request.uri()));
    try (Peers peers = new Peers(vertx, List.of(url), () -> "")) {
      assertThat(peers.ask(uri, Duration.ofSeconds(20)).await())
          .containsExactly(new PeerReply.Answered(url.toString(), "other", Buffer.buffer(uri)));
    }
  }

  @Test
  void anAnswerThatNeverEndsIsGivenUpAndHungUpOn() {
    CompletableFuture<Boolean> closed = new CompletableFuture<>();
    assertFails(
        request ->
            request
                .response()
                .closeHandler(unused -> closed.complete(true))
                .setChunked(true)
                .write("{"),
        Duration.ofSeconds(2),
        "no answer within 2000 ms");
    assertThat(closed).succeedsWithin(Duration.ofSeconds(20));
  }

  @Test
  void anAnswerAboveTheCapIsRefused() {
    assertFails(
        request ->
            request.response().end(Buffer.buffer(new byte[PeerRequest.MAX_RESPONSE_BYTES + 1])),
        Duration.ofSeconds(30),
        "the answer is above 32 MiB");
  }

  @Test
  void noRedirectIsFollowed() {
    URI other = serve(request -> request.response().putHeader(Peers.REPLICA, "other").end("{}"));
    assertFails(
        request ->
            request.response().setStatusCode(302).putHeader("Location", other.toString()).end(),
        Duration.ofSeconds(20),
        "HTTP 302");
  }

  @Test
  void anotherProgramsAnswerIsNotTakenForAnEmptyOne() {
    assertFails(
        request -> request.response().end("{}"),
        Duration.ofSeconds(20),
        "the answer is not a replica's");
  }

  @Test
  void aReplicaThatIsItsOnlyPeerHasNoOthers() {
    try (Peers listed = new Peers(vertx, List.of(URI.create("http://127.0.0.1:8080")), () -> "")) {
      await().until(() -> listed.mayHaveOthers(8081));
      assertThat(listed.mayHaveOthers(8080)).isFalse();
    }
  }
}
