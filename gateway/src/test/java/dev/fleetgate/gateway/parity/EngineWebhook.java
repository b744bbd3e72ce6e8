package dev.fleetgate.gateway.parity;

import dev.fleetgate.gateway.testing.WebhookServer;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Response;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Puts an API server's own reviews to an engine that a test can replace at once. It applies the
 * patches and keeps the decisions, but denies nothing.
 */
final class EngineWebhook implements AutoCloseable {
  private static final String CONFIGURATION =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: %sWebhookConfiguration
      metadata: {name: engine}
      webhooks:
        - name: engine.fleetgate.dev
          clientConfig: {url: 'https://127.0.0.1:%d/%s', caBundle: %s}
          admissionReviewVersions: [v1]
          sideEffects: None
          timeoutSeconds: 30
          rules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*/*']}]
          namespaceSelector:
            matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [EXCLUDED]}]
          matchConditions:
            - {name: asked, expression: "CONDITION"}
            - {name: not-reviews, expression: "!request.resource.group.startsWith('auth')"}
      """;

  private final ControlPlane api;
  private final WebhookServer server;
  private final Queue<Decision> decisions = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Engine engine;

  /** It is called where {@code condition} holds, but not in the excluded namespace. */
  EngineWebhook(ControlPlane api, String condition, String excluded)
      throws IOException, GeneralSecurityException {
    this.api = api;
    server = new WebhookServer(this::answer);
    server.register(
        api, CONFIGURATION.replace("EXCLUDED", excluded).replace("CONDITION", condition));
  }

  void use(Engine next) {
    engine = next;
  }

  /** Those that were made since the last call. */
  List<Decision> takeDecisions() {
    List<Decision> taken = new ArrayList<>(decisions);
    decisions.clear();
    return taken;
  }

  private WebhookServer.Answer answer(Phase phase, AdmissionRequest request) {
    EvaluationInput input =
        new EvaluationInput(phase, request, (key, steps) -> fetch(key), Instant.now());
    Decision decision = (Decision) engine.attempt(input, Steps.unlimited(), Steps.unlimited());
    decisions.add(decision);
    return new WebhookServer.Answer(
        true, decision.change() == null ? NullValue.NULL : decision.change().patch());
  }

  /** An exportable policy needs no other facts than these. */
  private Fact fetch(FactKey key) {
    if (key instanceof FactKey.Named named && named.type().equals(ObjectType.NAMESPACE)) {
      return found(api.get("/api/v1/namespaces/" + named.name()));
    } else if (key instanceof FactKey.SchemaOf schema) {
      return found(
          api.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/" + schema.resource()));
    } else if (key instanceof FactKey.Access access) {
      return found(
          api.post(
              "/apis/authorization.k8s.io/v1/subjectaccessreviews",
              Json.text(MapValue.builder().put("spec", access.spec()).build())));
    } else if (key instanceof FactKey.ResourceMapping mapping) {
      String root = mapping.type().group().isEmpty() ? "/api/" : "/apis/";
      return Json.parse(
              api.get(root + mapping.type().apiVersion()).body().replaceFirst("(?s)^404.*", "{}"))
          .at("resources")
          .items()
          .stream()
          .filter(resource -> resource.at("kind").text().equals(mapping.type().kind()))
          .<Fact>map(Fact.Found::new)
          .findFirst()
          .orElse(Fact.ABSENT);
    }
    return new Fact.Unavailable("an exportable policy read " + key.describe());
  }

  private static Fact found(Response response) {
    return response.status() == 404
        ? Fact.ABSENT
        : new Fact.Found(Json.parse(response.orFail().body()));
  }

  @Override
  public void close() {
    server.close();
  }
}
