package dev.fleetgate.gateway.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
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
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;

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

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpsServer server;
  private final List<Call> calls = new CopyOnWriteArrayList<>();

  RecordingWebhook(ControlPlane api) throws IOException, GeneralSecurityException {
    Identity authority = Identity.authority("recording");
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(authority.server("CN=recording").keyManagers(), null, null);
    // Otherwise each answer waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    // A connection that is opened and not used would hold up a single thread.
    server.setExecutor(threads);
    server.start();
    String bundle = Base64.getEncoder().encodeToString(authority.pem().getBytes(UTF_8));
    for (Phase phase : Phase.values()) {
      server.createContext("/" + phase, exchange -> answer(phase, exchange));
      String kind = phase == Phase.MUTATE ? "Mutating" : "Validating";
      api.post(
              "/apis/admissionregistration.k8s.io/v1/%swebhookconfigurations"
                  .formatted(kind.toLowerCase(Locale.ROOT)),
              CONFIGURATION.formatted(kind, server.getAddress().getPort(), phase, bundle))
          .orFail();
    }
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

  private void answer(Phase phase, HttpExchange exchange) throws IOException {
    try (exchange) {
      AdmissionRequest request =
          AdmissionReview.parse(exchange.getRequestBody().readAllBytes()).request();
      calls.add(new Call(phase, request));
      boolean allowed = !request.raw().at("options").at("fieldManager").text().equals(DECODE_ONLY);
      MapValue.Builder response =
          MapValue.builder().put("uid", request.uid()).put("allowed", allowed);
      if (phase == Phase.MUTATE && patchFor(request.object()) instanceof ListValue patch) {
        response
            .put("patchType", "JSONPatch")
            .put("patch", Base64.getEncoder().encodeToString(Json.bytes(patch)));
      }
      byte[] body =
          Json.bytes(
              MapValue.builder()
                  .put("apiVersion", AdmissionReview.V1)
                  .put("kind", AdmissionReview.KIND)
                  .put("response", response.build())
                  .build());
      exchange.getResponseHeaders().add("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    } catch (InvalidReviewException invalid) {
      throw new IOException(invalid);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
