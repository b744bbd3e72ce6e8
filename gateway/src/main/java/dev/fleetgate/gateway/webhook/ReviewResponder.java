package dev.fleetgate.gateway.webhook;

import dev.fleetgate.gateway.evaluation.EvaluatedRequest;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.telemetry.log.DecisionLog;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.value.Json;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends one request's answer, and counts, logs and records it. */
record ReviewResponder(
    EventLoopState eventLoop, HttpServerRequest http, ClusterContext cluster, Phase phase) {
  private static final Logger LOG = LoggerFactory.getLogger(ReviewResponder.class);

  void answer(
      AdmissionReview review, EvaluatedRequest evaluated, Deadline deadline, ParsedBody body) {
    Decision decision = evaluated.decision();
    Engine engine = cluster.evaluator().engine();
    byte[] answer = Json.bytes(ReviewResponses.of(review, decision));
    cluster.quota().metrics().decided(phase, decision, System.nanoTime() - deadline.arrival());
    eventLoop.hits().count(cluster.name(), review.request().namespace(), decision);
    DecisionLog.record(engine, phase, review.request(), decision);
    if (deadline.passed() || http.response().closed()) {
      cluster.quota().generations().mayHaveLeaked();
    }
    send(answer);
    cluster.quota().recorder().offer(cluster.compiled(), engine, evaluated, body::parsedSize);
  }

  void send(byte[] answer) {
    if (!http.response().closed() && !http.response().ended()) {
      http.response()
          .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
          .end(Buffer.buffer(answer));
    }
  }

  void refuse(Throwable error) {
    if (http.response().ended()) {
      return;
    }
    HttpError httpError;
    if (error instanceof HttpError given) {
      httpError = given;
    } else if (error instanceof InvalidReviewException) {
      httpError = new HttpError(400, String.valueOf(error.getMessage()));
    } else {
      LOG.atError()
          .addKeyValue(LogKeys.CLUSTER, cluster.name())
          .setCause(error)
          .log("internal error");
      httpError = new HttpError(500, "internal error; the gateway's log has the cause");
    }
    // These two go to unauthenticated callers and to URL checks, which send an empty review.
    if (httpError.code() != 400 && httpError.code() != 401) {
      cluster.quota().generations().mayHaveLeaked();
    }
    cluster.quota().metrics().refused(httpError.code());
    httpError.send(eventLoop, http);
  }
}
