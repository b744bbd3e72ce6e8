package dev.fleetgate.gateway.simulation;

import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.WebhookServer;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.patch.JsonPatch;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.testbed.ControlPlane;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Keeps what an API server sends to webhooks, and mutates the objects that ask for it. */
final class RecordingWebhook implements AutoCloseable {
  /** A request by this field manager is denied at once, so its object need not be valid. */
  static final String DECODE_ONLY = "decode-only";

  private static final String CONFIGURATION =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: %sWebhookConfiguration
      metadata: {name: recording}
      webhooks:
        - name: recording.fleetgate.dev
          clientConfig: {url: 'https://127.0.0.1:%d/%s', caBundle: %s}
          admissionReviewVersions: [v1]
          sideEffects: None
          timeoutSeconds: 30
          rules: [{apiGroups: ['*'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: ['*']}]
          matchConditions:
            - name: wanted
              expression: >-
                request.userInfo.username == 'admin' || (request.operation == 'CREATE' &&
                request.resource.resource in
                ['pods', 'controllerrevisions', 'replicasets', 'jobs', 'persistentvolumeclaims'])
      """;

  private static final String POLICY =
      """
      ---
      apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: %1$s}
      spec:
        reinvocationPolicy: Never
        matchConstraints:
          objectSelector: {matchLabels: {mutate: "yes"}}
          resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: [CREATE], resources: [%1$ss]}]
        mutations:
          - patchType: JSONPatch
            jsonPatch:
              expression: >-
                [JSONPatch{op: 'add', path: '%2$s', value: %3$s}]
      ---
      apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicyBinding
      metadata: {name: %1$s}
      spec: {policyName: %1$s}
      """;

  /** For each kind, what it adds to an object with the label {@code mutate}. */
  private static final Value PATCHES =
      Json.parse(
          """
          {"Pod": [{"op": "add", "path": "/spec/containers/-", "value":
             {"name": "injected", "image": "proxy", "resources": {"limits": {"cpu": 0.25}}}}],
           "Deployment": [{"op": "add", "path": "/spec/template/spec/containers/0/lifecycle", "value":
             {"preStop": {"httpGet": {"port": 80}}}}],
           "Job": [{"op": "add", "path": "/spec/template/spec/hostPID", "value": true}]}
          """);

  private record Call(Phase phase, AdmissionRequest request) {}

  private final WebhookServer server;
  private final List<Call> calls = new CopyOnWriteArrayList<>();

  RecordingWebhook(ControlPlane api) throws IOException, GeneralSecurityException {
    server = new WebhookServer(this::answer);
    server.register(api, CONFIGURATION);
    await()
        .atMost(Jar.TIMEOUT)
        .until(
            () -> {
              forget();
              api.post("/api/v1/namespaces?dryRun=All", "metadata: {name: probe}");
              return calls.size() == Phase.values().length;
            });
  }

  /** What it makes of an object. */
  static MapValue mutate(MapValue object) throws PatchException {
    return patchFor(object) instanceof ListValue patch
        ? JsonPatch.apply(object, patch, Steps.unlimited())
        : object;
  }

  /** The same mutation, as MutatingAdmissionPolicies. */
  static String asPolicies() {
    StringBuilder policies = new StringBuilder();
    ((MapValue) PATCHES)
        .forEach(
            (kind, patch) -> {
              Value operation = patch.items().get(0);
              policies.append(
                  POLICY.formatted(
                      kind.toLowerCase(Locale.ROOT),
                      operation.at("path").text(),
                      cel(operation.at("value"))));
            });
    return policies.toString();
  }

  /** The values of a CEL map must have one type. */
  private static String cel(Value value) {
    return value instanceof MapValue map
        ? map.keys().stream()
            .map(key -> "'" + key + "': dyn(" + cel(map.at(key)) + ")")
            .collect(Collectors.joining(", ", "{", "}"))
        : Json.text(value);
  }

  private static Value patchFor(Value object) {
    return StoredObjects.labels(object).at("mutate").isNull()
        ? NullValue.NULL
        : PATCHES.at(object.at("kind").text());
  }

  Optional<AdmissionRequest> first(Phase phase, Predicate<AdmissionRequest> wanted) {
    return calls.stream()
        .filter(call -> call.phase == phase)
        .map(Call::request)
        .filter(wanted)
        .findFirst();
  }

  void forget() {
    calls.clear();
  }

  private WebhookServer.Answer answer(Phase phase, AdmissionRequest request) {
    calls.add(new Call(phase, request));
    return new WebhookServer.Answer(
        !request.raw().at("options").at("fieldManager").text().equals(DECODE_ONLY),
        phase == Phase.MUTATE ? patchFor(request.object()) : NullValue.NULL);
  }

  @Override
  public void close() {
    server.close();
  }
}
