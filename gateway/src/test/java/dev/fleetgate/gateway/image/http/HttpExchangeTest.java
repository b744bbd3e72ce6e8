package dev.fleetgate.gateway.image.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.support.EventLoops;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.net.ProxyOptions;
import java.net.URI;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class HttpExchangeTest {
  @Test
  void asksAProxyForTheCheckedAddressAndNotForTheName() throws TimeoutException {
    Vertx vertx = EventLoops.create();
    try {
      Promise<String> asked = Promise.promise();
      int port =
          vertx
              .createHttpServer()
              .requestHandler(
                  request -> {
                    asked.tryComplete(request.method() + " " + request.uri());
                    request.response().setStatusCode(403).end();
                  })
              .listen(0, "127.0.0.1")
              .await(30, TimeUnit.SECONDS)
              .actualPort();
      URI url = URI.create("https://localhost:" + port + "/v2/");
      HttpClient client = vertx.createHttpClient();
      new HttpExchange(
              HttpCall.of(HttpMethod.GET, url, "*/*", 1),
              Origin.of(url),
              new ReceiveBudget(0).open(""))
          .run(client, "127.0.0.1", new ProxyOptions().setHost("127.0.0.1").setPort(port));

      assertThat(asked.future().await(30, TimeUnit.SECONDS)).isEqualTo("CONNECT 127.0.0.1:" + port);
      client.close();
    } finally {
      vertx.close();
    }
  }
}
