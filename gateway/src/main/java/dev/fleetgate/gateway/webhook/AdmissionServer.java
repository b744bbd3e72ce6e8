package dev.fleetgate.gateway.webhook;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.fleet.AdmissionRoute;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.telemetry.metrics.HourlyHits;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.registry.support.ReadAhead;
import dev.fleetgate.registry.tunnel.TunnelProtocol;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.TrustOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One event loop's listener on the admission port. */
public final class AdmissionServer extends VerticleBase {
  private static final Logger LOG = LoggerFactory.getLogger(AdmissionServer.class);

  /** Longer than the 90 s after which an API server drops an idle connection itself. */
  private static final int IDLE_SECONDS = 120;

  private static final long RENEWAL_CHECK_MILLIS = 1000;
  private static final int STREAMS_PER_CONNECTION = 1000;
  private static final int FLOW_WINDOW = 1 << 20;
  private static final Map<Integer, String> ROUTING_ERRORS =
      Map.of(
          400, "the request's URL is malformed",
          404, "the routes are /clusters/{name}/validate and /clusters/{name}/mutate",
          405, "an AdmissionReview is sent with POST");

  private final SocketAddress address;
  private final HttpServerOptions options;
  private final Supplier<Fleet> fleet;
  private final AgentHandler agents;
  private final Metrics metrics;
  private final HourlyHits hits;
  private final boolean keepsDecisions;
  private @Nullable ConnectionTracker tracker;
  private @Nullable HttpServer server;
  private boolean neededCertificates;

  public AdmissionServer(
      ServerSettings.Listener listener,
      KeyCertOptions certificate,
      Supplier<Fleet> fleet,
      AgentHandler agents,
      Metrics metrics,
      HourlyHits hits) {
    this(addressOf(listener), certificate, fleet, agents, metrics, hits, true);
  }

  private AdmissionServer(
      SocketAddress address,
      KeyCertOptions certificate,
      Supplier<Fleet> fleet,
      AgentHandler agents,
      Metrics metrics,
      HourlyHits hits,
      boolean keepsDecisions) {
    this.hits = hits;
    this.keepsDecisions = keepsDecisions;
    this.address = address;
    this.fleet = fleet;
    this.agents = agents;
    this.metrics = metrics;
    this.options =
        new HttpServerOptions()
            .setSsl(true)
            .setSslEngineOptions(new ServerTls(() -> fleet.get().needsClientCertificates()))
            .setUseAlpn(true)
            .setKeyCertOptions(certificate)
            .setClientAuth(ClientAuth.REQUEST)
            .setTrustOptions(TrustOptions.wrap(new DeferredTrustManager()))
            .setIdleTimeout(IDLE_SECONDS)
            // Either would add a handler that looks at every request.
            .setPerFrameWebSocketCompressionSupported(false)
            .setPerMessageWebSocketCompressionSupported(false)
            .setHttp2ConnectionWindowSize(FLOW_WINDOW)
            .setInitialSettings(
                new Http2Settings()
                    .setMaxConcurrentStreams(STREAMS_PER_CONNECTION)
                    .setInitialWindowSize(FLOW_WINDOW));
  }

  /** On a free loopback port, which it shares with no other listener. */
  static AdmissionServer forWarmUp(
      KeyCertOptions certificate, Supplier<Fleet> fleet, Metrics metrics) {
    return new AdmissionServer(
        SocketAddress.inetSocketAddress(0, SampleTraffic.HOST),
        certificate,
        fleet,
        new AgentHandler(() -> 0),
        metrics,
        new HourlyHits(InstantSource.system()),
        false);
  }

  private static SocketAddress addressOf(ServerSettings.Listener listener) {
    return listener.port() == 0
        ? SocketAddress.sharedRandomPort(1, listener.host())
        : SocketAddress.inetSocketAddress(listener.port(), listener.host());
  }

  @Override
  public Future<?> start() {
    Router router = Router.router(vertx);
    EventLoopState eventLoop = new EventLoopState(context, hits, keepsDecisions);
    for (String prefix : List.of("/clusters/:cluster/", "/clusters/:cluster/:secret/")) {
      for (Phase phase : Phase.values()) {
        router
            .post(prefix + EnumNames.of(phase))
            .handler(routing -> route(routing, phase, eventLoop));
      }
    }
    ROUTING_ERRORS.forEach(
        (code, cause) ->
            router.errorHandler(
                code, routing -> new HttpError(code, cause).send(eventLoop, routing.request())));
    ConnectionTracker open = new ConnectionTracker(vertx);
    tracker = open;
    neededCertificates = fleet.get().needsClientCertificates();
    vertx.setPeriodic(RENEWAL_CHECK_MILLIS, unused -> renewIfCertificatesAreNew(open));
    router
        .get(TunnelProtocol.path(":cluster"))
        .handler(routing -> routeAgent(routing, eventLoop, open));
    server =
        vertx
            .createHttpServer(options)
            .connectionHandler(
                connection -> {
                  ReadAhead.limit(connection);
                  open.opened(connection);
                })
            .exceptionHandler(error -> LOG.debug("a connection failed", error))
            .requestHandler(
                request -> {
                  open.received(request);
                  if (!routePlain(request, eventLoop)) {
                    router.handle(request);
                  }
                });
    return server.listen(address);
  }

  /** The callers on older connections were not asked for a certificate. */
  private void renewIfCertificatesAreNew(ConnectionTracker open) {
    boolean needed = fleet.get().needsClientCertificates();
    if (needed && !neededCertificates) {
      open.renew();
    }
    neededCertificates = needed;
  }

  /** False if the request is left to the router. */
  private boolean routePlain(HttpServerRequest request, EventLoopState eventLoop) {
    boolean usual = request.method().equals(HttpMethod.POST) && request.authority() != null;
    ReviewUrl url = usual ? ReviewUrl.ofPlain(request.uri()) : null;
    if (url == null) {
      return false;
    }
    try {
      review(request, url, eventLoop);
    } catch (RuntimeException fault) {
      // As the router would, so that the caller does not wait for its timeout.
      LOG.error("internal error", fault);
      new HttpError(500, "internal error; the gateway's log has the cause")
          .send(eventLoop, request);
    }
    return true;
  }

  private void route(RoutingContext routing, Phase phase, EventLoopState eventLoop) {
    HttpServerRequest request = routing.request();
    ReviewUrl url =
        new ReviewUrl(
            routing.pathParam("cluster"),
            routing.pathParam("secret"),
            phase,
            request.getParam("timeout"));
    review(request, url, eventLoop);
  }

  private void review(HttpServerRequest request, ReviewUrl url, EventLoopState eventLoop) {
    AdmissionRoute route = findOrRefuse(request, url.cluster(), eventLoop);
    if (route != null) {
      new ReviewHandler(eventLoop, request, route, url.phase())
          .handle(new CredentialsExtractor(request, route.name(), url.secret()), url.timeout());
    }
  }

  private void routeAgent(
      RoutingContext routing, EventLoopState eventLoop, ConnectionTracker open) {
    HttpServerRequest request = routing.request();
    AdmissionRoute route = findOrRefuse(request, routing.pathParam("cluster"), eventLoop);
    if (route != null) {
      agents.handle(eventLoop, request, route, () -> open.forget(request.connection()));
    }
  }

  private @Nullable AdmissionRoute findOrRefuse(
      HttpServerRequest request, String cluster, EventLoopState eventLoop) {
    Fleet current = fleet.get();
    AdmissionRoute route = current.routes().get(cluster);
    if (route == null) {
      metrics.unknownCluster();
      HttpError httpError =
          current.isComplete()
              ? new HttpError(404, "no cluster of this name is configured")
              : new HttpError(
                  503,
                  "this replica does not know all of its clusters yet: a cluster source has not been listed");
      httpError.send(eventLoop, request);
    }
    return route;
  }

  /** New handshakes use this certificate, and open connections go on. */
  public Future<?> useCertificate(KeyCertOptions certificate) {
    return requireNonNull(server)
        .updateSSLOptions(options.getSslOptions().copy().setKeyCertOptions(certificate));
  }

  /** Keeps answering, but asks callers to open a new connection for their next request. */
  public void announceShutdown() {
    context.runOnContext(unused -> requireNonNull(tracker).announceShutdown());
  }

  /** Completes when no connection is open but agents' tunnels. */
  public Future<Void> onlyTunnelsLeft() {
    Promise<Void> idle = Promise.promise();
    context.runOnContext(unused -> requireNonNull(tracker).whenNoneOpen(idle));
    return idle.future();
  }

  public int port() {
    return requireNonNull(server).actualPort();
  }

  /** Takes no new request, and completes when those in flight are answered. */
  public Future<Void> drain() {
    return requireNonNull(server).shutdown(Timeouts.MAX_TIMEOUT);
  }
}
