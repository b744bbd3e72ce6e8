package dev.fleetgate.benchmark;

import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.webhook.ServerTls;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.PemKeyCertOptions;

/** The least that a webhook on Vert.x does: it parses the review, and allows it. */
final class Floor extends VerticleBase {
  private final HttpServerOptions options;

  private Floor(HttpServerOptions options) {
    this.options = options;
  }

  /** Takes a port, a certificate file and a key file. */
  public static void main(String[] arguments) {
    HttpServerOptions options =
        new HttpServerOptions()
            .setHost("127.0.0.1")
            .setPort(Integer.parseInt(arguments[0]))
            .setSsl(true)
            .setSslEngineOptions(new ServerTls(() -> false))
            .setKeyCertOptions(
                new PemKeyCertOptions().setCertPath(arguments[1]).setKeyPath(arguments[2]));
    EventLoops.create()
        .deployVerticle(
            () -> new Floor(options), new DeploymentOptions().setInstances(EventLoops.COUNT));
  }

  @Override
  public Future<?> start() {
    return vertx
        .createHttpServer(options)
        .requestHandler(request -> request.body().onSuccess(body -> allow(request, body)))
        .listen();
  }

  private static void allow(HttpServerRequest request, Buffer body) {
    Value review = Json.parse(body.getBytes());
    MapValue.Builder response =
        MapValue.builder().put("uid", review.at("request").at("uid")).put("allowed", true);
    MapValue answer =
        MapValue.builder()
            .put("apiVersion", review.at("apiVersion"))
            .put("kind", review.at("kind"))
            .put("response", response.build())
            .build();
    request
        .response()
        .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
        .end(Buffer.buffer(Json.bytes(answer)));
  }
}
