package dev.fleetgate.gateway.server;

import dev.fleetgate.gateway.audit.schedule.AuditRecorder;
import dev.fleetgate.gateway.audit.schedule.AuditScheduler;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.fleet.leader.LeaderElections;
import dev.fleetgate.gateway.fleet.leader.LeaderRole;
import dev.fleetgate.gateway.fleet.leader.Leadership;
import dev.fleetgate.gateway.fleet.leader.Replica;
import dev.fleetgate.gateway.registration.RegistrationReconciler;
import io.vertx.core.Vertx;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the work that only a cluster's leader does: audits and registration. */
final class LeaderTasks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LeaderTasks.class);

  private final AuditScheduler audits;
  private volatile @Nullable LeaderElections elections;
  private volatile Leadership leadership = cluster -> new LeaderRole.Pending();

  private final RegistrationReconciler registrations;
  private volatile int admissionPort;

  LeaderTasks(RegistrationReconciler registrar, AuditRecorder recorder) {
    this.registrations = registrar;
    this.audits = new AuditScheduler(cluster -> leadership.of(cluster), recorder);
  }

  /** Without a namespace for Leases, this replica assumes that it is the only one. */
  void start(Vertx vertx, @Nullable String leaseNamespace, String url, int port) {
    admissionPort = port;
    LeaderElections made =
        leaseNamespace == null
            ? null
            : new LeaderElections(
                vertx, Replica.local(url), leaseNamespace, LeaderElections.LEASE_DURATION);
    elections = made;
    leadership = made == null ? Leadership.ALONE : made;
  }

  private static boolean needsLeader(Fleet fleet, ClusterConfig cluster) {
    return !cluster.isSnapshot() && (fleet.audit().scheduled() || cluster.webhook().managed());
  }

  RegistrationReconciler registrations() {
    return registrations;
  }

  AuditScheduler audits() {
    return audits;
  }

  /** Call it from one thread. It logs its failures instead of throwing. */
  void tick(Fleet fleet) {
    try {
      LeaderElections current = elections;
      if (current != null) {
        current.update(
            fleet.clusters().values().stream()
                .filter(cluster -> needsLeader(fleet, cluster.policies().config()))
                .collect(Collectors.toMap(ClusterContext::name, cluster -> cluster.api())));
      }
      if (fleet.audit().scheduled()) {
        fleet.liveClusters().values().stream()
            .filter(registrations::takeEndedOutage)
            .forEach(cluster -> audits.request(cluster.name()));
      }
      audits.tick(fleet);
      registrations.tick(fleet, leadership, admissionPort);
    } catch (RuntimeException error) {
      LOG.error("internal error while scheduling", error);
    }
  }

  @Override
  public void close() {
    audits.close();
    registrations.close();
    LeaderElections current = elections;
    if (current != null) {
      current.close();
    }
  }
}
