package dev.fleetgate.gateway.admin;

import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.metrics.Metrics;
import dev.fleetgate.policies.value.Json;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The admin port's routes. What grows with the fleet is rendered off the event loop. */
public final class AdminRoutes {
  private AdminRoutes() {}

  public static Router router(
      Vertx vertx, Supplier<Fleet> fleet, Metrics metrics, BooleanSupplier ready) {
    Router router = Router.router(vertx);
    router.get("/healthz").handler(routing -> routing.end("ok\n"));
    router
        .get("/readyz")
        .handler(
            routing -> {
              boolean isReady = ready.getAsBoolean();
              routing
                  .response()
                  .setStatusCode(isReady ? 200 : 503)
                  .end(isReady ? "ok\n" : "not ready\n");
            });
    router
        .get("/metrics")
        .handler(
            rendered(
                "text/plain; version=0.0.4; charset=utf-8", () -> scrape(fleet.get(), metrics)));
    router
        .get("/api/v1/clusters")
        .handler(
            rendered("application/json", () -> Json.indented(FleetReport.of(fleet.get())) + "\n"));
    return router;
  }

  private static String scrape(Fleet fleet, Metrics metrics) {
    return metrics.scrape(
        fleet.errors().isEmpty(),
        fleet.clusters().values().stream()
            .collect(
                Collectors.toMap(
                    ClusterContext::name, cluster -> cluster.judge().state().caches())));
  }

  private static Handler<RoutingContext> rendered(String contentType, Callable<String> render) {
    return routing ->
        routing
            .vertx()
            .executeBlocking(render)
            .onSuccess(
                text ->
                    routing.response().putHeader(HttpHeaders.CONTENT_TYPE, contentType).end(text))
            .onFailure(routing::fail);
  }
}
