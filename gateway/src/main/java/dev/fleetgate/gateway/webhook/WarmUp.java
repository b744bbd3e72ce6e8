package dev.fleetgate.gateway.webhook;

import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.security.auth.Authenticator;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.Crypto;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.KeyCertOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/**
 * Sends sample reviews through the whole route, from the handshake to the answer, so that the JVM
 * has loaded that code and compiled the hottest before an API server waits for it. They go to a
 * second listener, on loopback, which serves a {@link WarmUpFleet} and keeps no decision.
 */
public final class WarmUp {
  /** One for each route. */
  private static final int MIN_PER_CONNECTION = 2;

  /** After these, a new handshake is practised. */
  private static final int MAX_PER_CONNECTION = 120;

  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final String JOB = "warm the admission port up";

  private WarmUp() {}

  /**
   * Blocks for {@code length}, and then until the reviews in flight are answered. Gives the number
   * that got a verdict.
   */
  public static int run(
      Vertx vertx, KeyCertOptions certificate, Supplier<Fleet> real, Duration length)
      throws CannotRunException {
    Deadline end = Deadline.in(length);
    String token = HexFormat.of().formatHex(Crypto.random(32));
    try (Metrics unread = new Metrics()) {
      WarmUpFleet fleet =
          new WarmUpFleet(
              real.get(), Authenticator.ofTokens(List.of(token)), unread.forCluster("warm-up"));
      AdmissionServer listener = AdmissionServer.forWarmUp(certificate, fleet, unread);
      Future<String> deployed = vertx.deployVerticle(listener);
      try {
        EventLoops.await(deployed, TIMEOUT, JOB);
        SampleTraffic traffic = new SampleTraffic(vertx, listener.port(), token);
        int judged = 0;
        do {
          // Clusters may still be discovered.
          judged += round(traffic, fleet.follow(real.get()), end);
        } while (!end.passed());
        return judged;
      } finally {
        deployed.onSuccess(vertx::undeploy);
      }
    }
  }

  private static int round(SampleTraffic traffic, List<String> clusters, Deadline end)
      throws CannotRunException {
    IntPredicate more =
        sent -> sent < MIN_PER_CONNECTION || (sent < MAX_PER_CONNECTION && !end.passed());
    // Without a cluster, the refusals still warm TLS and HTTP up.
    List<String> names = clusters.isEmpty() ? List.of("none") : clusters;
    List<Future<Integer>> connections = new ArrayList<>();
    names.forEach(name -> connections.add(traffic.send(name, HttpVersion.HTTP_1_1, more)));
    // API servers rarely speak HTTP/2 to a webhook, so its code is only loaded.
    connections.add(
        traffic.send(names.get(0), HttpVersion.HTTP_2, sent -> sent < MIN_PER_CONNECTION));
    EventLoops.await(Future.join(connections), TIMEOUT.plusMillis(end.millisLeft()), JOB);
    return connections.stream().mapToInt(Future::result).sum();
  }
}
