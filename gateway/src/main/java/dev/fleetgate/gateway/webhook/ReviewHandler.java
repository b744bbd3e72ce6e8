package dev.fleetgate.gateway.webhook;

import dev.fleetgate.gateway.evaluation.Evaluator;
import dev.fleetgate.gateway.fleet.AdmissionRoute;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.security.auth.CallerCredentials;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Takes one request to a known cluster through its steps: authenticate, read, evaluate, answer. */
final class ReviewHandler {
  private static final long LONG_QUEUE = TimeUnit.MILLISECONDS.toNanos(20);

  private final EventLoopState eventLoop;
  private final HttpServerRequest http;
  private final AdmissionRoute route;
  private final ClusterContext cluster;
  private final Phase phase;
  private final ReviewResponder responder;

  ReviewHandler(
      EventLoopState eventLoop, HttpServerRequest http, AdmissionRoute route, Phase phase) {
    this.eventLoop = eventLoop;
    this.http = http;
    this.route = route;
    this.cluster = route.cluster();
    this.phase = phase;
    this.responder = new ReviewResponder(eventLoop, http, cluster, phase);
  }

  void handle(CallerCredentials credentials, @Nullable String timeout) {
    long arrival = System.nanoTime();
    eventLoop
        .verifier()
        .authenticate(route, http, credentials)
        .onComplete(proven -> read(proven, timeout, arrival), responder::refuse);
  }

  private void read(boolean proven, @Nullable String timeout, long arrival) {
    try {
      if (!proven) {
        throw new HttpError(401, "the caller did not prove that it is this cluster");
      }
      Duration usable =
          Timeouts.usable(timeout, cluster.policies().config().webhook().fallbackTimeout());
      Deadline deadline = new Deadline(arrival, arrival + usable.toNanos());
      new ReviewReader(eventLoop, http, cluster, responder)
          .read(deadline, (review, body) -> evaluate(review, deadline, body));
    } catch (HttpError error) {
      responder.refuse(error);
    }
  }

  private Future<Void> evaluate(AdmissionReview review, Deadline deadline, ParsedBody body) {
    MapValue fixed = answerWithoutPolicies(review);
    if (fixed != null) {
      responder.send(Json.bytes(fixed));
    }
    if (fixed != null || http.response().ended()) {
      return Future.succeededFuture();
    }
    Evaluator evaluator = cluster.evaluator();
    // A trial's webhook outlasts the trial for a moment, and another replica may have written it.
    if (cluster.policies().hasRollout()
        && !evaluator.engine().policies().asksFor(phase, review.request().target())) {
      responder.allowForTrial(review, deadline, body);
      return Future.succeededFuture();
    }
    Context context = eventLoop.context();
    // If no request waits behind it, a late one can still get its verdict within the margin.
    boolean late =
        deadline.passed() && eventLoop.queue().backlogExceeds(cluster.name(), LONG_QUEUE);
    return (late
            ? evaluator.timeOut(context, phase, review.request(), deadline)
            : evaluator.decide(context, phase, review.request(), deadline, body))
        .compose(
            evaluated -> {
              responder.answer(review, evaluated, deadline, body);
              body.yieldSlot();
              return evaluated.idle();
            });
  }

  /** These answers are no policy's decision, so they are neither counted nor recorded. */
  private @Nullable MapValue answerWithoutPolicies(AdmissionReview review) {
    if (phase == Phase.VALIDATE && ProbeRequests.isProbe(review.request())) {
      return ReviewResponses.denial(review, ProbeRequests.denial(cluster));
    }
    if (route.kind() == AdmissionRoute.Kind.UNCHECKED) {
      String warning =
          "not checked: cluster \"%s\" was removed from Fleetgate, but its webhook still calls it";
      return ReviewResponses.unchecked(review, warning.formatted(route.name()));
    }
    return null;
  }
}
