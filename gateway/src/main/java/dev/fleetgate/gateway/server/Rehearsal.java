package dev.fleetgate.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.CannotRunException;
import dev.fleetgate.gateway.EventLoops;
import dev.fleetgate.gateway.metrics.Metrics;
import dev.fleetgate.gateway.state.ValueDecoder;
import dev.fleetgate.gateway.tls.Throwaway;
import dev.fleetgate.registry.live.Confinement;
import dev.fleetgate.registry.live.Connector;
import dev.fleetgate.registry.live.Kubeconfig;
import dev.fleetgate.registry.live.KubeconfigException;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Most of a start is the first use of libraries. While the policies compile, this has another core
 * make a certificate, serve it on loopback, and call that as a cluster. Nothing of it is kept, and
 * nothing waits for it.
 */
public final class Rehearsal {
  private static final Logger LOG = LoggerFactory.getLogger(Rehearsal.class);
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final String KUBECONFIG =
      """
      current-context: own
      contexts: [{name: own, context: {cluster: own}}]
      clusters: [{name: own, cluster: {server: "https://127.0.0.1:%d", certificate-authority-data: "%s"}}]
      """;

  private Rehearsal() {}

  public static void begin() {
    Thread thread = new Thread(Rehearsal::attempt, "fleetgate-rehearsal");
    thread.setDaemon(true);
    thread.start();
  }

  private static void attempt() {
    try {
      run();
    } catch (CannotRunException | IOException | GeneralSecurityException | KubeconfigException e) {
      LOG.debug("the rehearsal failed, which only makes the start slower", e);
    }
  }

  /** True if the call arrived. */
  static boolean run()
      throws CannotRunException, IOException, GeneralSecurityException, KubeconfigException {
    Throwaway certificate = Throwaway.make();
    new Metrics().forCluster("own");
    Vertx vertx = EventLoops.create();
    try (Connector connector = new Connector(vertx)) {
      AtomicBoolean called = new AtomicBoolean();
      Router router = Router.router(vertx);
      router
          .get("/version")
          .handler(
              routing -> {
                called.set(true);
                routing.end("{}");
              });
      HttpServer server =
          vertx
              .createHttpServer(
                  new HttpServerOptions()
                      .setSsl(true)
                      .setUseAlpn(true)
                      .setKeyCertOptions(certificate.options()))
              .exceptionHandler(error -> LOG.debug("a connection failed", error))
              .requestHandler(router);
      int port = EventLoops.await(server.listen(0, "127.0.0.1"), PATIENCE, "listen").actualPort();
      String authority =
          Base64.getEncoder().encodeToString(certificate.authority().getBytes(UTF_8));
      Kubeconfig kubeconfig =
          Kubeconfig.parse(
              Path.of("rehearsal"),
              KUBECONFIG.formatted(port, authority),
              new Confinement(Set.of(), Set.of(), false));
      EventLoops.await(
          connector.connect("own", kubeconfig, Duration.ZERO, ValueDecoder.INSTANCE).settled(),
          PATIENCE,
          "call");
      return called.get();
    } finally {
      vertx.close();
    }
  }
}
