package dev.fleetgate.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.ControlPlane;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import javax.net.ssl.SSLContext;

/** A mutating and a validating webhook on loopback, for a test that needs no gateway. */
public final class WebhookServer implements AutoCloseable {
  /** Without a patch unless {@code patch} is a list. */
  public record Answer(boolean allowed, Value patch) {}

  private final Identity authority = Identity.authority("webhook");
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final BiFunction<Phase, AdmissionRequest, Answer> handler;
  private final HttpsServer server;

  public WebhookServer(BiFunction<Phase, AdmissionRequest, Answer> handler)
      throws IOException, GeneralSecurityException {
    this.handler = handler;
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(authority.server("CN=webhook").keyManagers(), null, null);
    // Otherwise each answer waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    // A connection that is opened and not used would hold up a single thread.
    server.setExecutor(threads);
    server.start();
  }

  /** The configuration's placeholders take its kind's first word, the port, the path and the CA. */
  public void register(ControlPlane api, String configuration) {
    String bundle = Base64.getEncoder().encodeToString(authority.pem().getBytes(UTF_8));
    for (Phase phase : Phase.values()) {
      server.createContext("/" + phase, exchange -> answer(phase, exchange));
      String kind = phase == Phase.MUTATE ? "Mutating" : "Validating";
      api.post(
              "/apis/admissionregistration.k8s.io/v1/%swebhookconfigurations"
                  .formatted(kind.toLowerCase(Locale.ROOT)),
              configuration.formatted(kind, server.getAddress().getPort(), phase, bundle))
          .orFail();
    }
  }

  private void answer(Phase phase, HttpExchange exchange) throws IOException {
    try (exchange) {
      AdmissionRequest request =
          AdmissionReview.parse(exchange.getRequestBody().readAllBytes()).request();
      Answer answer = handler.apply(phase, request);
      MapValue.Builder response =
          MapValue.builder().put("uid", request.uid()).put("allowed", answer.allowed);
      if (answer.patch instanceof ListValue patch) {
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
