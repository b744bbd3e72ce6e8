package dev.fleetgate.gateway.history.store;

import dev.fleetgate.gateway.audit.AuditViolation;
import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.audit.ExemptionId;
import dev.fleetgate.gateway.audit.ObjectRef;
import dev.fleetgate.gateway.audit.PolicyId;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.HistorySettings;
import dev.fleetgate.gateway.database.Database;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.history.report.HistoryQuery;
import dev.fleetgate.gateway.history.report.HistoryQuery.Filter;
import dev.fleetgate.gateway.history.report.HistoryReader;
import dev.fleetgate.gateway.history.report.ReportSection;
import dev.fleetgate.gateway.testing.Databases;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A database that a test writes to as gateways would, at times of its choice. */
final class StoredHistory implements AutoCloseable {
  static final Instant START = Instant.parse("2020-03-01T00:00:00Z");
  static final PolicyId TIER = new PolicyId("base", "tier/everywhere");
  static final Duration LIMIT = Duration.ofMinutes(1);

  final Database database;
  final GatewayRun run = run("gate", "host-a", 0);
  private final Config config = Databases.read("{retentionDays: 36500}", new Problems());
  private long writes;

  StoredHistory(HistorySettings settings, Path folder) {
    this.database = Database.open(settings, folder);
  }

  static Instant at(long minutes) {
    return START.plus(Duration.ofMinutes(minutes));
  }

  static GatewayRun run(String gateway, String replica, long minutes) {
    return GatewayRun.start(gateway, replica, at(minutes));
  }

  static ObjectRef pod(String name) {
    return new ObjectRef("v1", "Pod", "shop", name, "");
  }

  static AuditViolation denial(ObjectRef object, String message) {
    return new AuditViolation(TIER, PolicyResult.Effect.DENY, object, message, null);
  }

  static AuditViolation exempted(ObjectRef object, String exemption) {
    return new AuditViolation(
        TIER, PolicyResult.Effect.EXEMPTED, object, "lifted", new ExemptionId("base", exemption));
  }

  static AuditSpool spool(List<AuditViolation> violations) {
    AuditSpool spool = new AuditSpool();
    violations.stream()
        .collect(
            Collectors.groupingBy(AuditViolation::object, LinkedHashMap::new, Collectors.toList()))
        .forEach(spool::evaluated);
    return spool;
  }

  /** The coverage is null if the cluster does not have the policy. */
  static ClusterAudit result(String cluster, Instant time, ClusterAudit.Coverage coverage) {
    return new ClusterAudit(
        cluster,
        time,
        time,
        10,
        0,
        coverage == ClusterAudit.Coverage.INCOMPLETE
            ? List.of(new ClusterAudit.Skipped("secrets", "forbidden"))
            : List.of(),
        coverage == null
            ? List.of()
            : List.of(new ClusterAudit.PolicyTotals(TIER, coverage, "", Map.of(), 0)));
  }

  void audit(long minutes, AuditViolation... violations) throws Exception {
    audit(minutes, ClusterAudit.Coverage.COMPLETE, Set.of(), spool(List.of(violations)));
  }

  void audit(
      long minutes, ClusterAudit.Coverage coverage, Set<String> unavailable, AuditSpool spool)
      throws Exception {
    spool.finish();
    try (AuditWrite write =
        new AuditWrite(result("prod", at(minutes), coverage), unavailable, spool)) {
      write(run, write);
    }
  }

  void auditBy(GatewayRun by, long minutes, AuditViolation... violations) throws Exception {
    AuditSpool spool = spool(List.of(violations));
    spool.finish();
    try (AuditWrite write =
        new AuditWrite(
            result("prod", at(minutes), ClusterAudit.Coverage.COMPLETE), Set.of(), spool)) {
      write(by, write);
    }
  }

  /** Applies each write twice, as after a commit whose answer was lost. */
  void write(GatewayRun by, HistoryWrite write) throws DatabaseException {
    writes++;
    for (int i = 0; i < 2; i++) {
      database.write(LIMIT, sql -> HistoryWriter.applyOnce(sql, by, writes, write));
    }
  }

  /** Returns the spans' ids. */
  List<Long> open(GatewayRun by, long minutes, Span... spans) throws DatabaseException {
    Map<Span, Long> ids = new LinkedHashMap<>();
    Stream.of(spans).forEach(span -> ids.put(span, writes * 100 + ids.size()));
    write(by, new SpanWrite(at(minutes), ids, List.of()));
    return List.copyOf(ids.values());
  }

  /** As a leader whose first audit is over at once. */
  List<Long> serve(GatewayRun by, long minutes, String cluster) throws DatabaseException {
    List<Long> ids =
        open(by, minutes, Span.of(SpanType.SERVED, cluster), Span.of(SpanType.AUDITED, cluster));
    database.write(
        LIMIT,
        sql ->
            sql.update("UPDATE clusters SET first_audited = first_served WHERE name = ?", cluster));
    return ids;
  }

  void end(GatewayRun by, long minutes, List<Long> ids) throws DatabaseException {
    write(by, new SpanWrite(at(minutes), Map.of(), ids));
  }

  void beat(GatewayRun by, long minutes, Heartbeat.Duty... duties) throws DatabaseException {
    write(by, new Heartbeat(at(minutes), at(minutes), Map.of(), List.of(), Set.of(duties)));
  }

  HistoryReader reader(long from, long now, Map<Filter, List<String>> filters) throws Exception {
    return HistoryReader.open(
        database, new HistoryQuery(at(from), at(now).plusMillis(1), filters), config, at(now));
  }

  /** The named fields of each row, with times as minutes after the start, and - for none. */
  static List<String> rows(HistoryReader reader, ReportSection section, String fields)
      throws Exception {
    List<String> rows = new ArrayList<>();
    reader.forEach(section, row -> rows.add(cells(row, fields)));
    return rows;
  }

  static String cells(Value row, String fields) {
    return Stream.of(fields.split(" "))
        .map(field -> cell(row.at(field)))
        .collect(Collectors.joining(" "));
  }

  private static String cell(Value value) {
    if (value.text().matches("\\d{4}-.*Z")) {
      return Long.toString(Duration.between(START, Instant.parse(value.text())).toMinutes());
    }
    return value.isNull() ? "-" : value instanceof StringValue ? value.text() : Json.text(value);
  }

  List<String> violations(String fields) throws Exception {
    return rows(reader(0, 1000, Map.of()), ReportSection.VIOLATIONS, fields);
  }

  List<String> gaps(long now) throws Exception {
    return rows(reader(0, now, Map.of()), ReportSection.GAPS, "cluster type from to");
  }

  long count(String table) throws DatabaseException {
    return database.read(LIMIT, sql -> sql.number("SELECT count(*) FROM " + table));
  }

  @Override
  public void close() {
    database.close();
  }
}
