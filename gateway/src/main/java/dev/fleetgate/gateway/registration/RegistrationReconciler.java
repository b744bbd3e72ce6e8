package dev.fleetgate.gateway.registration;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import com.google.common.collect.Sets;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.facts.HostConnection;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.fleet.leader.LeaderRole;
import dev.fleetgate.gateway.fleet.leader.Leadership;
import dev.fleetgate.gateway.registration.nativepolicies.NativeInstaller;
import dev.fleetgate.gateway.registration.nativepolicies.NativeReconciler;
import dev.fleetgate.gateway.registration.nativepolicies.NativeStatus;
import dev.fleetgate.gateway.registration.nativepolicies.NativeTracker;
import dev.fleetgate.gateway.registration.webhooks.InstalledWebhooks;
import dev.fleetgate.gateway.registration.webhooks.Registration;
import dev.fleetgate.gateway.registration.webhooks.RegistrationException;
import dev.fleetgate.gateway.registration.webhooks.RegistrationStatus;
import dev.fleetgate.gateway.registration.webhooks.UrlCheck;
import dev.fleetgate.gateway.registration.webhooks.UrlSecrets;
import dev.fleetgate.gateway.registration.webhooks.WebhookAddress;
import dev.fleetgate.gateway.registration.webhooks.WebhookInstaller;
import dev.fleetgate.gateway.security.auth.SecretGenerations;
import dev.fleetgate.gateway.security.tls.CaBundle;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.ClusterApi;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * Compares each live cluster's registration with the desired one, and repairs it if this replica is
 * the cluster's leader. It has no thread of its own.
 */
public final class RegistrationReconciler implements AutoCloseable {
  private static final int MAX_CONCURRENT = 64;

  /** A longer gap between ticks suggests that the process was paused. */
  private static final long MAX_TICK_GAP = Duration.ofMillis(2500).toNanos();

  private final Map<String, TrackedRegistration> clusters = new ConcurrentHashMap<>();
  private final Map<String, SecretRotation> rotations = new ConcurrentHashMap<>();
  private final Map<String, NativeTracker> natives = new ConcurrentHashMap<>();
  private final Map<String, OutageDetector> outages = new ConcurrentHashMap<>();
  private final Semaphore permits = new Semaphore(MAX_CONCURRENT);
  private final Vertx vertx;
  private final ServerSettings settings;
  private final Optional<HostConnection> host;
  private final RouteObserver observer;
  private final CaBundle caBundle;
  private long lastTick = System.nanoTime();

  public RegistrationReconciler(Vertx vertx, ServerSettings settings) {
    this.vertx = vertx;
    this.settings = settings;
    this.observer = new RouteObserver(settings);
    this.caBundle = new CaBundle(settings);
    this.host = HostConnection.of(vertx, settings);
  }

  /** Call it from one thread. It may block on files, but never waits for a cluster. */
  public void tick(Fleet fleet, Leadership leadership, int admissionPort) {
    observer.update(fleet, admissionPort);
    check(fleet, leadership, admissionPort);
    observer.startDueReads(fleet);
  }

  private void check(Fleet fleet, Leadership leadership, int admissionPort) {
    Map<String, ClusterContext> live = fleet.liveClusters();
    clusters.keySet().retainAll(live.keySet());
    natives.keySet().retainAll(live.keySet());
    outages.keySet().retainAll(live.keySet());
    for (String gone : List.copyOf(Sets.difference(rotations.keySet(), live.keySet()))) {
      requireNonNull(rotations.remove(gone)).forget();
    }
    if (live.isEmpty()) {
      return;
    }
    Future<String> authority = attempt(caBundle::read);
    long now = System.nanoTime();
    boolean paused = now - lastTick > MAX_TICK_GAP;
    List<TrackedRegistration> due = new ArrayList<>();
    live.forEach(
        (name, context) -> {
          TrackedRegistration cluster =
              clusters.computeIfAbsent(name, unused -> new TrackedRegistration(context, now));
          LeaderRole role =
              context.policies().config().webhook().managed()
                  ? leadership.of(name)
                  : new LeaderRole.Pending();
          SecretGenerations generations = context.quota().generations();
          if (paused) {
            generations.mayHaveLeaked();
          }
          if (rotation(context).tick(context, role, now)) {
            cluster.requestCheck();
          }
          if (nativeOf(context).becomesDue(context.policies())) {
            cluster.requestCheck();
          }
          generations
              .startRead(now)
              .ifPresent(done -> read(context).onComplete(unused -> done.run()));
          Supplier<Future<Registration>> wanted =
              () -> authority.compose(pem -> attempt(() -> wanted(context, pem, admissionPort)));
          if (cluster.isDue(context, authority.result(), role, now, wanted)) {
            due.add(cluster);
          }
        });
    lastTick = System.nanoTime();
    // The most overdue go first, so that slow clusters cannot starve the others.
    due.sort(Comparator.comparingLong(cluster -> cluster.dueAt() - now));
    for (TrackedRegistration cluster : due) {
      if (!permits.tryAcquire()) {
        return;
      }
      cluster.check(this::reconcile).onComplete(unused -> permits.release());
    }
  }

  private SecretRotation rotation(ClusterContext context) {
    return rotations.computeIfAbsent(
        context.name(), name -> new SecretRotation(settings, name, System.nanoTime()));
  }

  private NativeTracker nativeOf(ClusterContext context) {
    return natives.computeIfAbsent(context.name(), name -> new NativeTracker(context.policies()));
  }

  private OutageDetector outageOf(ClusterContext context) {
    return outages.computeIfAbsent(context.name(), name -> new OutageDetector());
  }

  /** True once after each time in which the cluster may have admitted requests unchecked. */
  public boolean takeEndedOutage(ClusterContext context) {
    OutageDetector detector = outageOf(context);
    detector.observe(context.state().watches().fleetCaches());
    return detector.takeEnded();
  }

  /** Whether the cluster's caches or the latest read of its registration got no answer. */
  public boolean isUnreachable(ClusterContext context) {
    OutageDetector detector = outageOf(context);
    detector.observe(context.state().watches().fleetCaches());
    return detector.isUnreachable();
  }

  /** Whether this gateway has seen webhooks in the cluster. */
  public boolean wasRegistered(String cluster) {
    OutageDetector detector = outages.get(cluster);
    return detector != null && detector.wasRegistered();
  }

  /** Once for each time between two reads in which the cluster's webhooks may have been off. */
  public Optional<Range<Instant>> takeUnseenChange(String cluster) {
    return Optional.ofNullable(outages.get(cluster)).flatMap(OutageDetector::takeUnseenChange);
  }

  /** Thread-safe. */
  public RegistrationStatus.State state(String cluster) {
    TrackedRegistration tracked = clusters.get(cluster);
    return tracked == null ? RegistrationStatus.State.UNKNOWN : tracked.status().state();
  }

  private Registration wanted(ClusterContext context, String authority, int port)
      throws CannotRunException {
    WebhookAddress address =
        WebhookAddress.of(
            WebhookAddress.base(settings, port), context.policies().config(), authority);
    return new Registration(settings, context.policies(), address);
  }

  private Future<RegistrationStatus> reconcile(
      ClusterContext context, Registration wanted, LeaderRole role) {
    ClusterApi<Value> api = context.api();
    // admission.hostCluster follows a reload, as the cluster's own name does.
    ServerSettings.Home latest = context.compiled().server().admission().home();
    ServerSettings.Home home = settings.admission().home().withClusterOf(latest);
    HostCheck hostCheck = new HostCheck(home, host.map(HostConnection::api));
    NativeTracker tracker = nativeOf(context);
    return read(context)
        .compose(
            found ->
                hostCheck
                    .of(context.policies().config(), api, found)
                    .compose(
                        hosting ->
                            tracker
                                .run(
                                    round(context, wanted.withHosting(hosting), found, role),
                                    now -> reconcile(context, found, now, role))
                                .map(hosting::annotate)))
        .onFailure(tracker::failed);
  }

  private NativeReconciler.Round round(
      ClusterContext context, Registration wanted, InstalledWebhooks found, LeaderRole role) {
    String name = context.name();
    return new NativeReconciler.Round(
        new NativeInstaller(context.api(), name, observer.ownershipCheck(name)),
        context.policies(),
        wanted,
        found,
        role instanceof LeaderRole.Leader
            ? NativeReconciler.Access.WRITE
            : NativeReconciler.Access.READ);
  }

  private Future<RegistrationStatus> reconcile(
      ClusterContext context, InstalledWebhooks found, Registration wanted, LeaderRole role) {
    RegistrationStatus status = found.compare(wanted);
    if (status.state() == RegistrationStatus.State.SUSPENDED) {
      // A suspension suggests an outage, and an API server shows the URL of a failed call.
      context.quota().generations().mayHaveLeaked();
      return Future.succeededFuture(status);
    }
    SecretRotation rotation = rotation(context);
    boolean inStep = status.state() == RegistrationStatus.State.IN_STEP;
    if (!inStep && role instanceof LeaderRole.Unknown unknown) {
      return Future.succeededFuture(status.and("no replica leads: " + unknown.cause()));
    }
    if (!(role instanceof LeaderRole.Leader)) {
      return Future.succeededFuture(status);
    }
    if (inStep) {
      return UrlSecrets.isRotated(context.policies().config()) && rotation.isDue(wanted, found)
          ? rotation.rotate(context, wanted, found, next -> write(context, next, true))
          : Future.succeededFuture(rotation.withFailure(status));
    }
    return rotation
        .repair(context, wanted, found, next -> write(context, next, next.needsProbe(found)))
        .onSuccess(unused -> TrackedRegistration.logWritten(context.name(), status))
        .map(now -> now.compare(wanted))
        .otherwise(error -> status.and("not written: " + RegistrationException.describe(error)));
  }

  private Future<InstalledWebhooks> read(ClusterContext context) {
    OutageDetector outage = outageOf(context);
    return observed(context, () -> InstalledWebhooks.read(context.api()))
        .onSuccess(outage::read)
        .onFailure(outage::readFailed)
        // If the gateway cannot reach the cluster, the cluster's calls may be failing too.
        .onFailure(error -> context.quota().generations().mayHaveLeaked());
  }

  private Future<InstalledWebhooks> observed(
      ClusterContext context, Supplier<Future<InstalledWebhooks>> reading) {
    SecretGenerations generations = context.quota().generations();
    return observer
        .observe(context.name(), reading)
        .map(
            found -> {
              generations.observe(UrlSecrets.generations(found.routes()), System.nanoTime());
              return found;
            });
  }

  /** A new secret counts as a new address, as a replica on an older config may refuse it. */
  private Future<InstalledWebhooks> write(
      ClusterContext context, Registration wanted, boolean newAddress) {
    String name = context.name();
    WebhookInstaller installer =
        new WebhookInstaller(context.api(), name, observer.ownershipCheck(name));
    return (newAddress
            ? UrlCheck.ofAllReplicas(vertx, wanted.address(), settings)
            : UrlCheck.of(vertx, wanted.address()))
        .compose(UrlCheck::requireSuccess)
        .compose(
            unused ->
                clusters.containsKey(name)
                    ? observed(context, () -> installer.apply(vertx, wanted))
                        .onSuccess(outageOf(context)::written)
                    : Future.failedFuture(
                        new RegistrationException("the cluster has left this gateway")));
  }

  @FunctionalInterface
  private interface Reading<T> {
    T get() throws CannotRunException;
  }

  private static <T> Future<T> attempt(Reading<T> reading) {
    try {
      return Future.succeededFuture(reading.get());
    } catch (CannotRunException error) {
      return Future.failedFuture(error);
    }
  }

  /** The registration's state for the status API; empty for a snapshot. Thread-safe. */
  public Optional<MapValue> describe(String cluster) {
    return Optional.ofNullable(clusters.get(cluster))
        .map(TrackedRegistration::status)
        .map(
            status ->
                MapValue.builder()
                    .put("state", EnumNames.of(status.state()))
                    .putUnlessEmpty("detail", status.detail())
                    .build());
  }

  /** Thread-safe. */
  public NativeStatus nativeStatus(String cluster) {
    NativeTracker tracker = natives.get(cluster);
    return tracker == null ? NativeStatus.OFF : tracker.status();
  }

  public void bind(Metrics metrics) {
    NativeTracker.bind(metrics, natives);
    metrics.gauge(
        "registration_state",
        "1 for how a cluster's webhook configurations compare with what its policies need",
        List.of(Metrics.CLUSTER, "state"),
        rows ->
            clusters.forEach(
                (name, cluster) -> rows.add(1, name, EnumNames.of(cluster.status().state()))));
  }

  @Override
  public void close() {
    host.ifPresent(HostConnection::close);
  }
}
