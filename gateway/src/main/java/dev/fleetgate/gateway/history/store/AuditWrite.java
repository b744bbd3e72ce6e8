package dev.fleetgate.gateway.history.store;

import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stores one audit of one cluster.
 *
 * @param unavailableSets their policies were not run, and have not been removed either
 */
record AuditWrite(ClusterAudit audit, Set<String> unavailableSets, AuditSpool spool)
    implements HistoryWrite {
  /** A stored time that lies further ahead came from a wrong clock, and must not block audits. */
  private static final Duration MAX_CLOCK_SKEW = Duration.ofMinutes(5);

  private record Previous(@Nullable Instant started, long digest, long lastViolation) {}

  @Override
  public void apply(Transaction sql, GatewayRun run) throws SQLException {
    // This also locks the cluster against other replicas' audits.
    sql.update(
        """
        INSERT INTO clusters (name, gateway, first_served, last_violation) VALUES (?, ?, ?, 0)
        ON CONFLICT (name) DO UPDATE SET gateway = clusters.gateway
        """,
        audit.cluster(),
        run.gateway(),
        audit.started());
    Previous previous =
        sql.first(
                "SELECT audited, digest, last_violation FROM clusters WHERE name = ?",
                row ->
                    new Previous(
                        Transaction.instantOrNull(row, "audited"), row.getLong(2), row.getLong(3)),
                audit.cluster())
            .orElseThrow();
    Set<Long> others = otherAuditors(sql, run);
    if (others.isEmpty() && isOlderThan(previous.started)) {
      return;
    }
    long coverage = coverageHash();
    long digest =
        spool.digest()
            + coverage
            + policiesHash()
            + others.stream().mapToLong(Long::longValue).sum();
    long lastViolation =
        previous.started != null && digest == previous.digest
            ? previous.lastViolation
            : new ViolationUpdate(
                    sql, this, previous.lastViolation, AuditKeys.hash(run.gateway()), others)
                .run();
    sql.update(
        "UPDATE clusters SET first_audited = coalesce(first_audited, ?), audited = ?, digest = ?, last_violation = ? WHERE name = ?",
        audit.finished(),
        audit.started(),
        digest,
        lastViolation,
        audit.cluster());
    storeCoverage(sql, coverage);
  }

  /** The other gateways that now audit a cluster of this name, which may be another cluster. */
  private Set<Long> otherAuditors(Transaction sql, GatewayRun run) throws SQLException {
    return Set.copyOf(
        sql.list(
            """
            SELECT DISTINCT r.gateway FROM spans s JOIN runs r ON r.id = s.run
            WHERE s.cluster = ? AND s.type = 'AUDITED' AND s.ended IS NULL AND r.gateway <> ?
              AND r.heartbeat > ? AND r.stopped = 0 AND r.presumed_dead IS NULL
            """,
            row -> AuditKeys.hash(row.getString(1)),
            audit.cluster(),
            run.gateway(),
            audit.finished().minus(GatewayRun.SILENCE)));
  }

  /** Another replica's later audit may have been written while this one waited. */
  private boolean isOlderThan(@Nullable Instant stored) {
    return stored != null
        && stored.isAfter(audit.started())
        && stored.isBefore(Instant.now().plus(MAX_CLOCK_SKEW));
  }

  private List<ClusterAudit.PolicyTotals> uncovered() {
    return audit.policies().stream()
        .filter(totals -> totals.coverage() != ClusterAudit.Coverage.COMPLETE)
        .toList();
  }

  /** Leaves out the reasons, which name objects and addresses that change from audit to audit. */
  private long coverageHash() {
    return hashOf(
        Stream.concat(
            audit.skipped().stream().map(ClusterAudit.Skipped::resource),
            uncovered().stream().map(totals -> totals.policy() + " " + totals.coverage())));
  }

  private long policiesHash() {
    return hashOf(
        Stream.concat(
            unavailableSets.stream(),
            audit.policies().stream().map(totals -> totals.policy().toString())));
  }

  private static long hashOf(Stream<String> texts) {
    return AuditKeys.hash(texts.distinct().sorted().toArray(String[]::new));
  }

  private void storeCoverage(Transaction sql, long hash) throws SQLException {
    String coverage =
        Json.text(
            MapValue.builder()
                .put("orphans", audit.orphans())
                .put("skipped", ListValue.from(audit.skipped(), ClusterAudit.Skipped::describe))
                .put("policies", ListValue.from(uncovered(), AuditWrite::describe))
                .build());
    int continued =
        sql.update(
            """
            UPDATE audits SET last_at = ?, audits = audits + 1, coverage = ?, objects = ?, violations = ?
            WHERE cluster = ? AND ended IS NULL AND coverage_hash = ?
            """,
            audit.finished(),
            coverage,
            audit.objects(),
            audit.violations(),
            audit.cluster(),
            hash);
    if (continued == 0) {
      sql.update(
          "UPDATE audits SET ended = ? WHERE cluster = ? AND ended IS NULL",
          audit.finished(),
          audit.cluster());
      sql.update(
          """
          INSERT INTO audits (cluster, first_at, last_at, audits, complete, coverage_hash, coverage, objects, violations)
          VALUES (?, ?, ?, 1, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING
          """,
          audit.cluster(),
          audit.finished(),
          audit.finished(),
          audit.complete(),
          hash,
          coverage,
          audit.objects(),
          audit.violations());
    }
  }

  private static MapValue describe(ClusterAudit.PolicyTotals totals) {
    return MapValue.builder()
        .put("set", totals.policy().set())
        .put("policy", totals.policy().name())
        .put("coverage", EnumNames.of(totals.coverage()))
        .build();
  }

  /** The first term is for the spool's buffers. */
  @Override
  public long weight() {
    return (16 << 10) + spool.weight() + 200L * (audit.policies().size() + audit.skipped().size());
  }

  @Override
  public LostWrite kind() {
    return LostWrite.AUDIT;
  }

  @Override
  public String cluster() {
    return audit.cluster();
  }

  @Override
  public Instant since() {
    return audit.started();
  }

  /** The work grows with the stored violations too, of which the audit may have found none. */
  @Override
  public Duration timeLimit() {
    return Duration.ofMinutes(5).plusMillis(spool.size() / 2);
  }

  @Override
  public void close() {
    spool.close();
  }
}
