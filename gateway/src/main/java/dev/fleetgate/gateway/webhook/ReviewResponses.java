package dev.fleetgate.gateway.webhook;

import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.Base64;
import java.util.List;

/** Builds AdmissionReview responses. */
final class ReviewResponses {
  private ReviewResponses() {}

  static MapValue of(AdmissionReview review, Decision decision) {
    return of(review, decision, "");
  }

  /** A denial shows {@code link}, unless that is empty. */
  static MapValue of(AdmissionReview review, Decision decision, String link) {
    MapValue.Builder response = response(review, decision.allowed());
    if (!decision.allowed()) {
      response.put(
          "status",
          MapValue.builder()
              .put("status", "Failure")
              .put("message", ResponseTexts.denial(decision, link))
              .put("reason", decision.status().reason())
              .put("code", decision.status().code())
              .build());
    }
    if (decision.change() != null) {
      response
          .put("patchType", "JSONPatch")
          .put("patch", Base64.getEncoder().encodeToString(Json.bytes(decision.change().patch())));
    }
    if (!decision.warnings().isEmpty()) {
      response.put("warnings", ListValue.ofStrings(ResponseTexts.warnings(decision)));
    }
    if (!decision.auditAnnotations().isEmpty()) {
      MapValue.Builder annotations = MapValue.builder();
      decision.auditAnnotations().forEach(annotations::put);
      response.put("auditAnnotations", annotations.build());
    }
    return wrap(review, response);
  }

  static MapValue denial(AdmissionReview review, String message) {
    MapValue status = MapValue.builder().put("message", message).put("code", 403).build();
    return wrap(review, response(review, false).put("status", status));
  }

  static MapValue unchecked(AdmissionReview review, String warning) {
    return wrap(
        review, response(review, true).put("warnings", ListValue.ofStrings(List.of(warning))));
  }

  private static MapValue.Builder response(AdmissionReview review, boolean allowed) {
    return MapValue.builder().put("uid", review.request().uid()).put("allowed", allowed);
  }

  private static MapValue wrap(AdmissionReview review, MapValue.Builder response) {
    return MapValue.builder()
        .put("apiVersion", review.apiVersion())
        .put("kind", AdmissionReview.KIND)
        .put("response", response.build())
        .build();
  }
}
