package dev.fleetgate.gateway.admin;

import dev.fleetgate.gateway.rollout.Rollouts;
import io.vertx.ext.web.Router;
import java.util.List;

/** {@code /api/v1/rollouts}. Replicas share their rollouts, so it asks no peer. */
public final class RolloutRoutes {
  private RolloutRoutes() {}

  public static void mount(Router router, Rollouts rollouts) {
    router
        .get("/api/v1/rollouts")
        .handler(
            routing ->
                Responses.send(
                    routing,
                    Responses.JSON,
                    routing
                        .vertx()
                        .executeBlocking(
                            () -> {
                              QueryParams.of(routing).without("local").requireKnown(List.of());
                              return Responses.indented(rollouts.describe());
                            },
                            false)));
  }
}
