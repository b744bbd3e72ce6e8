package dev.fleetgate.gateway.server;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.fleetgate.gateway.CannotRunException;
import dev.fleetgate.gateway.admin.AdminRoutes;
import dev.fleetgate.gateway.admission.AdmissionServer;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.fleet.Commons;
import dev.fleetgate.gateway.fleet.FirstLoad;
import dev.fleetgate.gateway.fleet.FleetKeeper;
import dev.fleetgate.gateway.log.LogKeys;
import dev.fleetgate.gateway.metrics.Metrics;
import dev.fleetgate.gateway.tls.ServerCertificate;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running gateway. {@link #start} and {@link #close} block. */
public final class Gateway implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
  private static final Duration BETWEEN_POLLS = Duration.ofMillis(500);
  private static final Duration FOR_CACHES = Duration.ofSeconds(5);
  private static final Duration PATIENCE = Duration.ofSeconds(35);

  private final Vertx vertx = EventLoops.create();
  private final Metrics metrics = new Metrics();
  private final Commons commons = new Commons(vertx, metrics);
  private final List<AdmissionServer> listeners = new ArrayList<>();
  private final ScheduledExecutorService reloader =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("fleetgate-reload").setDaemon(true).build());
  private final FleetKeeper keeper;
  private final ServerSettings settings;
  private final Future<?> cachesTried;
  private volatile boolean serving;
  private int adminPort;

  private Gateway(FirstLoad first) {
    this.settings = first.settings();
    this.keeper = new FleetKeeper(first, commons, metrics);
    this.cachesTried = keeper.synced().timeout(FOR_CACHES);
  }

  public static Gateway start(Path configFile) throws CannotRunException {
    FirstLoad first = FirstLoad.read(configFile);
    KeyCertOptions certificate = ServerCertificate.provide(first.settings(), Instant.now());
    Gateway gateway = new Gateway(first);
    try {
      gateway.listen(certificate);
      return gateway;
    } catch (CannotRunException error) {
      gateway.close();
      throw error;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The poll reports its own failures.
  private void listen(KeyCertOptions certificate) throws CannotRunException {
    for (int i = 0; i < EventLoops.COUNT; i++) {
      AdmissionServer listener =
          new AdmissionServer(settings.admission(), certificate, keeper, metrics);
      EventLoops.await(vertx.deployVerticle(listener), PATIENCE, listenOn(settings.admission()));
      listeners.add(listener);
    }
    HttpServer admin =
        vertx
            .createHttpServer(new HttpServerOptions().setIdleTimeout(120))
            .requestHandler(
                AdminRoutes.router(
                    vertx, keeper, metrics, () -> serving && cachesTried.isComplete()));
    adminPort =
        EventLoops.await(
                admin.listen(settings.admin().port(), settings.admin().host()),
                PATIENCE,
                listenOn(settings.admin()))
            .actualPort();
    reloader.scheduleWithFixedDelay(
        keeper::poll, BETWEEN_POLLS.toMillis(), BETWEEN_POLLS.toMillis(), TimeUnit.MILLISECONDS);
    serving = true;
    LOG.atInfo()
        .addKeyValue(LogKeys.ADMISSION, settings.admission().host() + ":" + admissionPort())
        .addKeyValue(LogKeys.ADMIN, settings.admin().host() + ":" + adminPort)
        .log("listening");
  }

  private static String listenOn(ServerSettings.Listener listener) {
    return "listen on " + listener.host() + ":" + listener.port();
  }

  public int admissionPort() {
    return listeners.get(0).port();
  }

  public int adminPort() {
    return adminPort;
  }

  public Path stateDir() {
    return settings.stateDir();
  }

  /** Answers the requests in flight, then stops. */
  @Override
  public void close() {
    serving = false;
    reloader.shutdown();
    try {
      EventLoops.await(
          Future.join(listeners.stream().map(AdmissionServer::drain).toList()),
          PATIENCE,
          "finish the requests in flight");
      keeper.close();
      commons.close();
      EventLoops.await(vertx.close(), PATIENCE, "stop");
    } catch (CannotRunException error) {
      LOG.warn("{}", error.getMessage());
    }
  }
}
