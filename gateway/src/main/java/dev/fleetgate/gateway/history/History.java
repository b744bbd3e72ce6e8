package dev.fleetgate.gateway.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.audit.AuditListener;
import dev.fleetgate.gateway.audit.schedule.AuditRecorder;
import dev.fleetgate.gateway.audit.schedule.AuditResult;
import dev.fleetgate.gateway.audit.schedule.AuditStatus;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.database.Database;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.database.DatabaseHealth;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.fleet.leader.LeaderRole;
import dev.fleetgate.gateway.fleet.leader.Replica;
import dev.fleetgate.gateway.history.report.HistoryQuery;
import dev.fleetgate.gateway.history.report.HistoryReader;
import dev.fleetgate.gateway.history.report.InvalidQueryException;
import dev.fleetgate.gateway.history.store.AuditSpool;
import dev.fleetgate.gateway.history.store.GatewayRun;
import dev.fleetgate.gateway.history.store.HistoryWriter;
import dev.fleetgate.gateway.history.store.LostWrite;
import dev.fleetgate.gateway.history.store.Span;
import dev.fleetgate.gateway.history.store.SpanType;
import dev.fleetgate.gateway.registration.RegistrationReconciler;
import dev.fleetgate.gateway.telemetry.metrics.HourlyHits;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.policies.load.UnavailablePolicy;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.MapValue;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;

/** A running gateway's history: it records what happens, and opens it for reports. */
public final class History implements AuditRecorder, AutoCloseable {
  private final Config config;
  private final Database database;
  private final HourlyHits hits = new HourlyHits(InstantSource.system());
  private final HistoryWriter writer;
  private final FleetSpans spans = new FleetSpans();

  /** Opens nothing yet. The configuration is the one that the gateway started with. */
  public History(Path configFile, Config config, ServerSettings settings, Metrics metrics) {
    this.config = config;
    this.database = Database.open(settings.history(), settings.stateDir());
    String host = Replica.hostName();
    // Without a URL, only the host tells gateways apart whose files have one path.
    String address = Objects.toString(settings.admission().url(), host);
    String gateway =
        Hashing.sha256()
            .hashString(
                String.join(
                    "\n",
                    configFile.toAbsolutePath().normalize().toString(),
                    address,
                    config.shard().toString()),
                UTF_8)
            .toString();
    ObjIntConsumer<LostWrite> lost =
        metrics.counters(
            "history.lost.writes",
            "Writes that never reached the history database",
            "kind",
            LostWrite.class);
    this.writer =
        new HistoryWriter(
            database,
            GatewayRun.start(gateway, host, Instant.now()),
            hits,
            settings.history().retention(),
            InstantSource.system(),
            HistoryWriter.QUEUE_BYTES,
            kind -> lost.accept(kind, 1));
    metrics.gauge(
        "history_up",
        "0 if the latest write to the history database failed",
        () -> database.health().state() == DatabaseHealth.State.DOWN ? 0 : 1);
    metrics.gauge(
        "history_queued_writes", "Writes that wait for the history database", writer::queuedWrites);
  }

  /** Call it once the gateway serves, as opening the database takes CPU time. */
  public void start() {
    writer.start();
  }

  public HourlyHits hits() {
    return hits;
  }

  /** Notes what has changed. Call it from one thread at a time. It never waits. */
  public void tick(
      Fleet fleet,
      Map<String, AuditStatus> audits,
      RegistrationReconciler registrations,
      BooleanSupplier hasOtherReplicas) {
    boolean replicated =
        !database.isShared()
            && config.server().leaseNamespace() != null
            && hasOtherReplicas.getAsBoolean();
    writer.update(
        spans.of(fleet, audits, registrations, replicated),
        fleet.isComplete() && fleet.servesAll());
    audits.forEach(
        (cluster, audit) ->
            registrations
                .takeUnseenChange(cluster)
                // To the other replicas, the leader's own writes look the same.
                .filter(time -> audit.role() instanceof LeaderRole.Leader)
                .ifPresent(
                    time -> writer.addFinished(Span.of(SpanType.INTERRUPTED, cluster), time)));
  }

  @Override
  public AuditResult record(ClusterContext cluster, Function<AuditListener, AuditResult> audit) {
    AuditSpool spool = new AuditSpool();
    AuditResult result;
    try {
      result = audit.apply(spool);
    } catch (RuntimeException stopped) {
      spool.close();
      throw stopped;
    }
    Set<String> unavailable =
        cluster.policies().auditPolicies().get().all().stream()
            .filter(scoped -> scoped.policy() instanceof UnavailablePolicy)
            .map(scoped -> scoped.scope().set())
            .collect(Collectors.toSet());
    writer.addAudit(result.audit(), unavailable, spool);
    return result;
  }

  /** Blocks. */
  public HistoryReader read(HistoryQuery query) throws DatabaseException, InvalidQueryException {
    return HistoryReader.open(database, query, config, Instant.now());
  }

  /** It does not ask the database, and so never waits. */
  public MapValue describe() {
    DatabaseHealth health = database.health();
    return MapValue.builder()
        .put("database", database.toString())
        .put("shared", database.isShared())
        .put("state", EnumNames.of(health.state()))
        .put("since", health.since().toString())
        .putUnlessEmpty("cause", health.cause())
        .put("queuedWrites", writer.queuedWrites())
        .put("retentionDays", config.server().history().retention().toDays())
        .build();
  }

  @Override
  public void close() {
    writer.close();
  }
}
