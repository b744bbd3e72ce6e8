package dev.fleetgate.gateway.server;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.fleetgate.gateway.admin.AdminRoutes;
import dev.fleetgate.gateway.admin.ApiRoutes;
import dev.fleetgate.gateway.admin.HistoryRoutes;
import dev.fleetgate.gateway.admin.RolloutRoutes;
import dev.fleetgate.gateway.admin.peers.Peers;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.decisions.trial.TrialRunner;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.FleetReconciler;
import dev.fleetgate.gateway.fleet.SharedResources;
import dev.fleetgate.gateway.fleet.StartupState;
import dev.fleetgate.gateway.history.History;
import dev.fleetgate.gateway.registration.RegistrationReconciler;
import dev.fleetgate.gateway.registration.webhooks.RegistrationStatus;
import dev.fleetgate.gateway.rollout.Rollouts;
import dev.fleetgate.gateway.security.auth.AdminGuard;
import dev.fleetgate.gateway.security.tls.CertificateRotator;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.support.PeriodicTasks;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.gateway.webhook.AdmissionServer;
import dev.fleetgate.gateway.webhook.AgentHandler;
import dev.fleetgate.gateway.webhook.WarmUp;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running gateway. {@link #start} and {@link #close} block. */
public final class Gateway implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);
  private static final Duration CACHE_SYNC_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration TIMEOUT = Duration.ofSeconds(35);

  private final Vertx vertx = EventLoops.create();
  private final Metrics metrics = new Metrics();
  private final SharedResources shared;
  private final List<AdmissionServer> listeners = new ArrayList<>();
  private final PeriodicTasks periodic = new PeriodicTasks(POLL_INTERVAL);
  private final LeaderTasks tasks;
  private final FleetReconciler reconciler;
  private final ServerSettings settings;
  private final CertificateRotator certificates;
  private final AdminGuard guard;
  private final ApiRoutes api;
  private final History history;
  private final Rollouts rollouts;
  private final HistoryRoutes historyApi;
  private final Peers peers;
  private final AccessTasks access;
  private final AgentHandler agents;
  private final Promise<Void> routesServed = Promise.promise();
  private final Future<?> cachesTried;
  private volatile boolean serving;
  private int adminPort;

  private Gateway(
      Path configFile,
      StartupState startup,
      CertificateRotator certificates,
      AdminGuard guard,
      TrialRunner trials,
      Rollouts rollouts) {
    this.rollouts = rollouts;
    rollouts.bind(metrics);
    this.certificates = certificates;
    this.guard = guard;
    certificates.bind(metrics);
    this.settings = startup.settings();
    this.shared = new SharedResources(vertx, metrics, startup, trials);
    this.reconciler = new FleetReconciler(startup, shared, metrics, rollouts, System::nanoTime);
    this.history = new History(configFile, reconciler.get().compiled().config(), settings, metrics);
    this.historyApi = new HistoryRoutes(vertx, history);
    this.tasks = new LeaderTasks(new RegistrationReconciler(vertx, settings), history);
    tasks.registrations().bind(metrics);
    this.peers = new Peers(vertx, settings.peers(), guard::currentToken);
    this.access = new AccessTasks(vertx, reconciler, peers, settings.stateDir(), metrics);
    this.agents = new AgentHandler(peers::addressCount);
    this.api = new ApiRoutes(vertx, reconciler, metrics, peers, configFile, settings.stateDir());
    this.cachesTried =
        Future.join(reconciler.synced(), routesServed.future()).timeout(CACHE_SYNC_TIMEOUT);
  }

  /** For a gateway within another command, which gets the shortest warm-up. */
  public static Gateway start(Path configFile) throws CannotRunException {
    return start(StartupState.read(configFile), null, Duration.ZERO);
  }

  /** Other replicas refer to this one's admin port by {@code replicaUrl}, or else its address. */
  public static Gateway start(Path configFile, @Nullable URI replicaUrl) throws CannotRunException {
    StartupState startup = StartupState.read(configFile);
    return start(startup, replicaUrl, startup.settings().admission().warmUp());
  }

  private static Gateway start(StartupState startup, @Nullable URI replicaUrl, Duration warmUp)
      throws CannotRunException {
    AdminGuard guard = new AdminGuard(startup.settings().admin());
    CertificateRotator certificates =
        new CertificateRotator(startup.settings(), InstantSource.system());
    TrialRunner trials = new TrialRunner();
    Gateway gateway =
        new Gateway(
            startup.configFile(),
            startup,
            certificates,
            guard,
            trials,
            Rollouts.open(startup, trials));
    try {
      gateway.listen();
      gateway.startTasks(replicaUrl);
      gateway.warmUp(warmUp);
      gateway.history.start();
      gateway.rollouts.start(gateway.reconciler, gateway::isRegistered);
      return gateway;
    } catch (CannotRunException error) {
      gateway.close();
      throw error;
    }
  }

  private void listen() throws CannotRunException {
    pollCertificate();
    KeyCertOptions certificate = certificates.current();
    for (int i = 0; i < EventLoops.COUNT; i++) {
      AdmissionServer listener =
          new AdmissionServer(
              settings.admission().listener(),
              certificate,
              reconciler,
              agents,
              metrics,
              history.hits());
      EventLoops.await(
          vertx.deployVerticle(listener), TIMEOUT, listenOn(settings.admission().listener()));
      listeners.add(listener);
    }
    AdminRoutes.bindGauges(metrics, reconciler, tasks.audits());
    HttpServer admin =
        vertx
            .createHttpServer(new HttpServerOptions().setIdleTimeout(120))
            .requestHandler(
                AdminRoutes.router(
                    vertx,
                    metrics,
                    () -> serving && cachesTried.isComplete() && reconciler.hasClusters(),
                    guard,
                    router -> {
                      historyApi.mount(router);
                      RolloutRoutes.mount(router, rollouts);
                      api.mount(router, tasks.audits(), tasks.registrations(), access.report());
                    }));
    ServerSettings.Listener address = settings.admin().listener();
    Future<HttpServer> bound = admin.listen(address.port(), address.host());
    adminPort = EventLoops.await(bound, TIMEOUT, listenOn(address)).actualPort();
  }

  private void warmUp(Duration length) {
    try {
      int reviews = WarmUp.run(vertx, certificates.current(), reconciler, length);
      LOG.info("warmed up with {} sample reviews", reviews);
    } catch (CannotRunException error) {
      LOG.warn("{}", error.getMessage());
    }
    serving = true;
    LOG.atInfo()
        .addKeyValue(
            LogKeys.ADMISSION, settings.admission().listener().host() + ":" + admissionPort())
        .addKeyValue(LogKeys.ADMIN, settings.admin().listener().host() + ":" + adminPort)
        .log("listening");
  }

  private void startTasks(@Nullable URI replicaUrl) {
    String url = replicaUrl != null ? replicaUrl.toString() : ownUrl();
    api.setOwnUrl(url);
    api.tick();
    access.start(periodic);
    tasks.start(vertx, settings.leaseNamespace(), url, admissionPort());
    tasks.tick(reconciler.get());
    recordHistory();
    periodic.repeat("reloading", reconciler::poll);
    periodic.repeat("scheduling", () -> tasks.tick(reconciler.get()));
    periodic.repeat("following the certificate", this::pollCertificate);
    periodic.repeat("sampling traffic", api::tick);
    periodic.repeat("following the admin token", guard::poll);
    periodic.repeat("recording the history", this::recordHistory);
  }

  private boolean isRegistered(ClusterContext cluster) {
    ClusterConfig config = cluster.policies().config();
    return config.isSnapshot()
        || !config.webhook().managed()
        || tasks.registrations().state(cluster.name()) == RegistrationStatus.State.IN_STEP;
  }

  private void recordHistory() {
    history.tick(
        reconciler.get(),
        tasks.audits().statuses(),
        tasks.registrations(),
        () -> peers.mayHaveOthers(adminPort));
  }

  private void pollCertificate() {
    boolean known = reconciler.knowsRoutes();
    certificates.cover(reconciler.registeredHosts());
    certificates.poll(this::serve);
    if (known) {
      routesServed.tryComplete();
    }
  }

  private void serve(KeyCertOptions certificate) throws CannotRunException {
    EventLoops.await(
        Future.join(
            listeners.stream().map(listener -> listener.useCertificate(certificate)).toList()),
        TIMEOUT,
        "change the certificate");
  }

  /** Empty if the port listens on every address, as none of them is known to be the right one. */
  private String ownUrl() {
    String host = settings.admin().listener().host();
    return host.equals("0.0.0.0") || host.equals("::")
        ? ""
        : "http://" + HostAndPort.fromParts(host, adminPort);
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

  /** Keeps serving, while not ready, for the stop delay. Then it drains requests and stops. */
  @Override
  public void close() {
    boolean wasServing = serving;
    serving = false;
    listeners.forEach(AdmissionServer::announceShutdown);
    Duration delay = settings.admission().stopDelay();
    if (wasServing && !delay.isZero()) {
      LOG.info("not ready; stopping in {} ms", delay.toMillis());
      Uninterruptibles.sleepUninterruptibly(delay);
    }
    periodic.close();
    tasks.close();
    Future<?> drained = Future.join(listeners.stream().map(AdmissionServer::drain).toList());
    Future.join(listeners.stream().map(AdmissionServer::onlyTunnelsLeft).toList())
        .onComplete(unused -> agents.close());
    awaitOrWarn(drained, "finish the requests in flight");
    rollouts.close();
    api.close();
    historyApi.close();
    history.close();
    reconciler.close();
    shared.close();
    metrics.close();
    awaitOrWarn(vertx.close(), "stop");
  }

  private static void awaitOrWarn(Future<?> future, String job) {
    try {
      EventLoops.await(future, TIMEOUT, job);
    } catch (CannotRunException error) {
      LOG.warn("{}", error.getMessage());
    }
  }
}
