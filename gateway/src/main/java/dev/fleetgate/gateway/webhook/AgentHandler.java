package dev.fleetgate.gateway.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import dev.fleetgate.gateway.fleet.AdmissionRoute;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.security.auth.AgentTokens;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.BuiltInKinds;
import dev.fleetgate.registry.ClusterApi;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.tunnel.AgentTunnels;
import dev.fleetgate.registry.tunnel.TunnelProtocol;
import dev.fleetgate.registry.tunnel.TunnelSocket;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers {@code GET /clusters/NAME/agent} for all of this replica's listeners. An agent's
 * WebSocket handshake opens a tunnel. A plain request, which {@code doctor} sends, gets a test of
 * the tunnels.
 */
public final class AgentHandler {
  private static final Logger LOG = LoggerFactory.getLogger(AgentHandler.class);

  /** All agents together then cost a replica a few hundred handshakes a second at most. */
  private static final int PAUSE_MILLIS_PER_TUNNEL = 5;

  private static final int MAX_PAUSE_MILLIS = 60_000;
  private static final Duration TEST_TIMEOUT = Duration.ofSeconds(4);
  private static final ResourceEndpoint SELF_REVIEWS =
      new ResourceEndpoint(
          new GroupVersionKind("authentication.k8s.io/v1", "SelfSubjectReview"),
          "selfsubjectreviews",
          false);
  private static final byte[] SELF_REVIEW =
      "{\"apiVersion\": \"authentication.k8s.io/v1\", \"kind\": \"SelfSubjectReview\"}"
          .getBytes(UTF_8);

  private final String replica = UUID.randomUUID().toString();
  private final IntSupplier replicas;
  private final Set<TunnelSocket> open = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  /** {@code replicas} gives the number of replicas, or 0 if it is unknown. It must not block. */
  public AgentHandler(IntSupplier replicas) {
    this.replicas = replicas;
  }

  /** Closes every tunnel. Call it when no request needs a lookup any more. */
  public void close() {
    closed = true;
    open.forEach(socket -> socket.close("the gateway is stopping"));
  }

  /** {@code onUpgrade} runs if the request's connection becomes a tunnel. */
  void handle(
      EventLoopState eventLoop,
      HttpServerRequest request,
      AdmissionRoute route,
      Runnable onUpgrade) {
    String token = AgentTokens.presentedIn(request.getHeader(HttpHeaders.AUTHORIZATION));
    try {
      AgentTunnels tunnels =
          route
              .cluster()
              .state()
              .tunnels()
              .orElseThrow(() -> new HttpError(404, "this cluster is not read through an agent"));
      if (!tunnels.accepts(token)) {
        throw new HttpError(401, "the caller did not prove that it is this cluster's agent");
      }
      request
          .response()
          .putHeader(TunnelProtocol.REPLICA_HEADER, replica)
          .putHeader(
              TunnelProtocol.PAUSE_HEADER,
              Integer.toString(Math.min(MAX_PAUSE_MILLIS, PAUSE_MILLIS_PER_TUNNEL * open.size())));
      if (!request.headers().contains(TunnelProtocol.VERSION_HEADER)) {
        test(request, route.cluster(), tunnels);
        return;
      }
      checkHandshake(request, tunnels);
      request
          .toWebSocket()
          .onSuccess(
              socket -> {
                onUpgrade.run();
                attach(eventLoop.vertx(), socket, route, tunnels, token);
              })
          .onFailure(failed -> request.connection().close());
    } catch (HttpError error) {
      error.send(eventLoop, request);
    }
  }

  private void checkHandshake(HttpServerRequest request, AgentTunnels tunnels) throws HttpError {
    if (!TunnelProtocol.VERSION.equals(request.getHeader(TunnelProtocol.VERSION_HEADER))
        || !request.canUpgradeToWebSocket()) {
      throw new HttpError(400, "a tunnel is a WebSocket, of protocol " + TunnelProtocol.VERSION);
    }
    String connected = requireNonNullElse(request.getHeader(TunnelProtocol.CONNECTED_HEADER), "");
    if (Splitter.on(',').splitToList(connected).contains(replica)) {
      throw new HttpError(TunnelProtocol.ALREADY_CONNECTED, "the agent has a tunnel here already");
    }
    if (tunnels.isFull()) {
      throw new HttpError(429, "the cluster has " + AgentTunnels.MAX_TUNNELS + " tunnels here");
    }
  }

  private void attach(
      Vertx vertx,
      ServerWebSocket webSocket,
      AdmissionRoute route,
      AgentTunnels tunnels,
      String token) {
    String cluster = route.cluster().name();
    TunnelSocket socket = new TunnelSocket(vertx, webSocket);
    // Without a handler, a drain would close it while requests still need their lookups. Vert.x
    // leaves a first close() to the handler as well, so the handler has to carry that out.
    webSocket.shutdownHandler(
        unused -> {
          if (socket.isClosed()) {
            webSocket.close();
          }
        });
    open.add(socket);
    LOG.atInfo().addKeyValue(LogKeys.CLUSTER, cluster).log("an agent connected");
    if (!route.name().equals(cluster)) {
      LOG.atWarn()
          .addKeyValue(LogKeys.CLUSTER, cluster)
          .log("its agent dials the earlier name \"{}\"; apply its manifests again", route.name());
    }
    tunnels
        .add(socket, token, replicas)
        .onSuccess(
            cause -> {
              open.remove(socket);
              LOG.atInfo()
                  .addKeyValue(LogKeys.CLUSTER, cluster)
                  .addKeyValue(LogKeys.CAUSE, cause)
                  .log("an agent disconnected");
            });
    if (closed) {
      close();
    }
  }

  /** Asks the API server, through a tunnel, who the agent is and which cluster this is. */
  private static void test(
      HttpServerRequest request, ClusterContext cluster, AgentTunnels tunnels) {
    ClusterApi<Value> api = cluster.api();
    ResourceEndpoint namespaces = BuiltInKinds.find(GroupVersionKind.NAMESPACE).orElseThrow();
    Future<Value> user =
        api.create(SELF_REVIEWS, "", SELF_REVIEW, false)
            .map(review -> review.at("status").at("userInfo"));
    Future<String> uid =
        api.get(namespaces, "", "kube-system")
            .map(found -> found.map(object -> object.at("metadata").at("uid").text()).orElse(""))
            .otherwise("");
    Future.all(user, uid)
        .timeout(TEST_TIMEOUT)
        .map(unused -> MapValue.builder().put("user", user.result()).put("uid", uid.result()))
        .otherwise(error -> MapValue.builder().put("error", String.valueOf(error.getMessage())))
        .onSuccess(
            result ->
                request
                    .response()
                    .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                    .end(Json.text(result.put("agents", tunnels.size()).build())));
  }
}
