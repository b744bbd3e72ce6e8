package dev.fleetgate.gateway.webhook;

import dev.fleetgate.gateway.decisions.trial.AnsweredRequest;
import dev.fleetgate.gateway.evaluation.EvaluatedRequest;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.policyset.TrialPolicies;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.telemetry.log.DecisionLog;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.value.Json;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends one request's answer, and counts, logs and records it. */
record ReviewResponder(
    EventLoopState eventLoop, HttpServerRequest http, ClusterContext cluster, Phase phase) {
  private static final Logger LOG = LoggerFactory.getLogger(ReviewResponder.class);

  private static final Decision ALLOWED =
      new Decision(
          Decision.Verdict.ALLOWED,
          false,
          false,
          Status.FORBIDDEN,
          "",
          List.of(),
          Map.of(),
          List.of(),
          null);

  void answer(
      AdmissionReview review, EvaluatedRequest evaluated, Deadline deadline, ParsedBody body) {
    Decision decision = evaluated.decision();
    Engine engine = cluster.evaluator().engine();
    String console = decision.allowed() ? "" : cluster.compiled().config().decisions().consoleUrl();
    String link = ResponseTexts.link(console, engine.cluster(), review.request().uid());
    byte[] answer = Json.bytes(ReviewResponses.of(review, decision, link));
    cluster.quota().metrics().decided(phase, decision, System.nanoTime() - deadline.arrival());
    eventLoop.hits().count(cluster.name(), review.request().namespace(), decision);
    if (!eventLoop.keepsDecisions()) {
      send(answer);
      return;
    }
    DecisionLog.record(engine, phase, review.request(), decision);
    if (deadline.passed() || http.response().closed()) {
      cluster.quota().generations().mayHaveLeaked();
    }
    send(answer);
    cluster.quota().recorder().offer(cluster.compiled(), engine, evaluated, body::parsedSize);
    offerToTrials(review.request(), evaluated.input().now(), decision, evaluated::facts, body);
  }

  /** For a request that only a trial has asked for. Not even its namespace is checked. */
  void allowForTrial(AdmissionReview review, Deadline deadline, ParsedBody body) {
    cluster.quota().metrics().decided(phase, ALLOWED, System.nanoTime() - deadline.arrival());
    send(Json.bytes(ReviewResponses.of(review, ALLOWED)));
    if (eventLoop.keepsDecisions()) {
      offerToTrials(review.request(), Instant.now(), ALLOWED, List::of, body);
    }
  }

  private void offerToTrials(
      AdmissionRequest request,
      Instant time,
      Decision decision,
      Supplier<List<EvaluatedRequest.Read>> reads,
      ParsedBody body) {
    for (TrialPolicies trial : cluster.policies().trials()) {
      if (trial.change().affects(phase, request.target())) {
        AnsweredRequest answered =
            new AnsweredRequest(
                cluster.evaluator().engine(),
                phase,
                request,
                time,
                decision,
                reads.get(),
                cluster.facts());
        cluster.quota().trials().offer(trial, answered, body.parsedSizeAtMost(), body::parsedSize);
      }
    }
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
