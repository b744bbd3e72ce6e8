package dev.fleetgate.gateway.admin;

import dev.fleetgate.gateway.auth.AdminGuard;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.metrics.Metrics;
import dev.fleetgate.gateway.sweep.Schedule;
import dev.fleetgate.policies.value.Json;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.Value;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** The admin port's routes. What grows with the fleet is rendered off the event loop. */
public final class AdminRoutes {
  private AdminRoutes() {}

  public static Router router(
      Vertx vertx,
      Supplier<Fleet> fleet,
      Schedule audits,
      Function<String, Optional<MapValue>> registrations,
      Metrics metrics,
      BooleanSupplier ready,
      AdminGuard guard) {
    FleetGauges.bind(metrics, fleet);
    AuditGauges.bind(metrics, audits);
    Router router = Router.router(vertx);
    router.route().order(Integer.MIN_VALUE).handler(guard);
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
        .handler(rendered("text/plain; version=0.0.4; charset=utf-8", query -> metrics.scrape()));
    router
        .get("/api/v1/clusters")
        .handler(json(query -> FleetReport.of(fleet.get(), registrations)));
    router
        .get("/api/v1/violations")
        .handler(json(query -> new ViolationsReport(query).of(audits.standings())));
    return router;
  }

  @FunctionalInterface
  private interface Report<T> {
    T of(Query query) throws BadQueryException;
  }

  private static Handler<RoutingContext> json(Report<Value> report) {
    return rendered("application/json", query -> Json.indented(report.of(query)) + "\n");
  }

  private static Handler<RoutingContext> rendered(String contentType, Report<String> report) {
    return routing -> {
      Query query = Query.of(routing);
      HttpServerResponse response =
          routing.response().putHeader("X-Content-Type-Options", "nosniff");
      routing
          .vertx()
          .executeBlocking(() -> Buffer.buffer(report.of(query)), false)
          .onSuccess(body -> response.putHeader(HttpHeaders.CONTENT_TYPE, contentType).end(body))
          .onFailure(
              error -> {
                if (error instanceof BadQueryException) {
                  response
                      .setStatusCode(400)
                      .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8")
                      .end(error.getMessage() + "\n");
                } else {
                  routing.fail(error);
                }
              });
    };
  }
}
