package dev.fleetgate.gateway.register;

import dev.fleetgate.policies.value.Value;
import dev.fleetgate.registry.Api;
import dev.fleetgate.registry.ApiException;
import dev.fleetgate.registry.Resource;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Optional;

/**
 * What came of sending the probe through a cluster's API server.
 *
 * @param detail holds no path secret
 */
public record RoundTrip(Outcome outcome, String detail) {
  private static final int TRIES = 10;
  private static final long PAUSE_MILLIS = 200;

  public enum Outcome {
    CAME_BACK,
    /** The gateway took it for another cluster's. */
    OTHER_CLUSTER,
    CALL_FAILED,
    /** The API server did not call, or ignored a failed call. */
    ADMITTED,
    NOT_TRIED
  }

  /** The API server takes up a new registration a moment after it is stored, so it tries again. */
  public static Future<RoundTrip> send(Vertx vertx, Api<Value> api, String cluster) {
    return send(vertx, api, cluster, TRIES);
  }

  private static Future<RoundTrip> send(Vertx vertx, Api<Value> api, String cluster, int tries) {
    return once(api, Probe.TEMPLATES, cluster)
        .compose(
            trip ->
                trip.outcome == Outcome.NOT_TRIED || trip.outcome == Outcome.ADMITTED
                    ? once(api, Probe.SELF_REVIEWS, cluster)
                    : Future.succeededFuture(trip))
        .compose(
            trip -> {
              // A failed call may have taken the webhook's whole timeout.
              int left = trip.outcome == Outcome.ADMITTED ? tries - 2 : tries - TRIES / 2;
              return trip.outcome == Outcome.CAME_BACK || left <= 0
                  ? Future.succeededFuture(trip)
                  : vertx.timer(PAUSE_MILLIS).compose(unused -> send(vertx, api, cluster, left));
            });
  }

  /** A probe that was not sent proves nothing, so only a failed call fails this. */
  Future<Void> noFailure() {
    return outcome == Outcome.CALL_FAILED
        ? Future.failedFuture(
            new Trouble(
                "the API server cannot call the gateway, so only the probe was written; doctor"
                    + " says how to fix it: "
                    + detail))
        : Future.succeededFuture();
  }

  private static Future<RoundTrip> once(Api<Value> api, Resource resource, String cluster) {
    return api.create(
            resource, resource.namespaced() ? "default" : "", Probe.object(resource), true)
        .map(
            new RoundTrip(
                Outcome.ADMITTED, "the dry run was admitted without the gateway's answer"))
        .otherwise(error -> refused(error, cluster));
  }

  private static RoundTrip refused(Throwable error, String cluster) {
    String said = error instanceof ApiException refusal ? refusal.said() : "";
    Optional<String> name = Probe.answeredAs(said);
    if (name.isPresent()) {
      return new RoundTrip(
          name.get().equals(cluster) ? Outcome.CAME_BACK : Outcome.OTHER_CLUSTER,
          "a dry run came back through the gateway as cluster \"" + name.get() + "\"");
    }
    return said.contains("failed calling webhook") && said.contains(".fleetgate.dev\"")
        ? new RoundTrip(Outcome.CALL_FAILED, Address.redact(said))
        : new RoundTrip(Outcome.NOT_TRIED, Trouble.describe(error));
  }
}
