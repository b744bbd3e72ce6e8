package dev.fleetgate.gateway.history.store;

import com.google.common.collect.Iterables;
import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.audit.ObjectRef;
import dev.fleetgate.gateway.audit.PolicyId;
import dev.fleetgate.gateway.database.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings one cluster's stored violations in line with an audit. It touches only what changed. */
final class ViolationUpdate {
  private static final int SUBJECTS_PER_BATCH = 400;
  private static final int ROWS_PER_SWEEP = 2000;

  private record Stored(long id, long gateway, AuditSpool.Statement statement) {}

  private record Open(long id, long gateway, long subject, PolicyId policy, ObjectRef object) {}

  private final Transaction sql;
  private final ClusterAudit audit;
  private final Set<String> unavailableSets;
  private final Map<PolicyId, ClusterAudit.Coverage> coverage = new HashMap<>();
  private final AuditSpool spool;
  private final long[] keys;
  private final long gateway;
  private final Set<Long> otherGateways;
  private final long lastOldId;
  private long lastId;

  private final List<AuditSpool.Subject> batch = new ArrayList<>();
  private final List<@Nullable Object[]> added = new ArrayList<>();
  private final List<@Nullable Object[]> reworded = new ArrayList<>();
  private final List<@Nullable Object[]> ended = new ArrayList<>();

  /** What one of the {@code otherGateways} found is left for that one to end. */
  ViolationUpdate(
      Transaction sql, AuditWrite write, long lastId, long gateway, Set<Long> otherGateways)
      throws SQLException {
    this.gateway = gateway;
    this.otherGateways = otherGateways;
    this.sql = sql;
    this.audit = write.audit();
    this.unavailableSets = write.unavailableSets();
    this.spool = write.spool();
    this.keys = spool.keys();
    this.lastOldId = lastId;
    this.lastId = lastId;
    audit.policies().forEach(totals -> coverage.put(totals.policy(), totals.coverage()));
  }

  /** Returns the highest id in use. */
  long run() throws SQLException {
    spool.forEachSubject(
        subject -> {
          batch.add(subject);
          if (batch.size() == SUBJECTS_PER_BATCH) {
            compareBatch();
          }
        });
    compareBatch();
    long after = 0;
    while (after < lastOldId) {
      after = sweep(after);
    }
    return lastId;
  }

  private void compareBatch() throws SQLException {
    Map<Long, List<Stored>> stored = new HashMap<>();
    if (lastOldId > 0 && !batch.isEmpty()) {
      sql.forEach(
          "SELECT id, subject, action, exemption_set, exemption, message, gateway FROM violations"
              + " WHERE cluster = ? AND ended IS NULL AND subject IN "
              + Transaction.placeholders(batch.size()),
          row ->
              stored
                  .computeIfAbsent(row.getLong(2), unused -> new ArrayList<>())
                  .add(
                      new Stored(
                          row.getLong(1),
                          row.getLong(7),
                          new AuditSpool.Statement(
                              row.getString(3),
                              row.getString(4),
                              row.getString(5),
                              row.getString(6)))),
          Stream.concat(Stream.of(audit.cluster()), batch.stream().map(AuditSpool.Subject::key))
              .toArray());
    }
    batch.forEach(subject -> compare(subject, stored.getOrDefault(subject.key(), List.of())));
    batch.clear();
    flush();
  }

  /**
   * A new message alone is no new violation, as a message may quote a value that keeps changing.
   */
  private void compare(AuditSpool.Subject subject, List<Stored> stored) {
    List<AuditSpool.Statement> unmatched = new ArrayList<>(subject.statements());
    List<Stored> changed = new ArrayList<>();
    for (Stored row : stored) {
      if (!unmatched.remove(row.statement) && !otherGateways.contains(row.gateway)) {
        changed.add(row);
      }
    }
    List<Stored> gone = new ArrayList<>();
    for (Stored row :
        isUndetermined(subject.policy(), subject.object()) ? List.<Stored>of() : changed) {
      int same = Iterables.indexOf(unmatched, row.statement::differsOnlyInMessage);
      if (same < 0) {
        gone.add(row);
      } else {
        reworded.add(new Object[] {unmatched.remove(same).message(), audit.cluster(), row.id});
      }
    }
    boolean exempted = unmatched.stream().anyMatch(each -> !each.exemption().isEmpty());
    Resolution successor = exempted ? Resolution.EXEMPTED : Resolution.SUPERSEDED;
    gone.forEach(row -> end(row.id, unmatched.isEmpty() ? Resolution.CLEARED : successor));
    unmatched.forEach(statement -> add(subject, statement));
  }

  private void add(AuditSpool.Subject subject, AuditSpool.Statement statement) {
    ObjectRef object = subject.object();
    added.add(
        new Object[] {
          audit.cluster(), ++lastId, subject.key(), subject.policy().set(), subject.policy().name(),
          statement.action(), object.apiVersion(), object.kind(), object.namespace(), object.name(),
          statement.message(), statement.exemptionSet(), statement.exemption(), gateway,
              audit.finished()
        });
  }

  private void end(long id, Resolution resolution) {
    ended.add(
        new Object[] {audit.finished(), audit.finished(), resolution.name(), audit.cluster(), id});
  }

  /** Ends the violations that the audit would have found again, and returns the last id seen. */
  private long sweep(long after) throws SQLException {
    List<Open> page =
        sql.list(
            """
            SELECT id, subject, policy_set, policy, api_version, kind, namespace, name, gateway FROM violations
            WHERE cluster = ? AND id > ? AND id <= ? AND ended IS NULL ORDER BY id LIMIT ?
            """,
            row ->
                new Open(
                    row.getLong(1),
                    row.getLong(9),
                    row.getLong(2),
                    new PolicyId(row.getString(3), row.getString(4)),
                    new ObjectRef(
                        row.getString(5),
                        row.getString(6),
                        row.getString(7),
                        row.getString(8),
                        "")),
            audit.cluster(),
            after,
            lastOldId,
            ROWS_PER_SWEEP);
    for (Open row : page) {
      if (!has(row.subject) && !otherGateways.contains(row.gateway)) {
        resolutionOf(row.policy, row.object).ifPresent(resolution -> end(row.id, resolution));
      }
    }
    flush();
    return page.size() < ROWS_PER_SWEEP ? lastOldId : page.get(page.size() - 1).id;
  }

  /** Empty if the audit could not have seen the violation. */
  private Optional<Resolution> resolutionOf(PolicyId policy, ObjectRef object) {
    ClusterAudit.Coverage covered = coverage.get(policy);
    if (covered == null) {
      return unavailableSets.contains(policy.set())
          ? Optional.empty()
          : Optional.of(Resolution.POLICY_REMOVED);
    }
    if (covered == ClusterAudit.Coverage.NOT_AUDITABLE) {
      return Optional.of(Resolution.NOT_AUDITABLE);
    }
    boolean shown =
        covered == ClusterAudit.Coverage.COMPLETE
            || has(AuditKeys.listed(policy, AuditKeys.kind(object), ""))
            || has(AuditKeys.listed(policy, AuditKeys.kind(object), object.namespace()));
    return shown && !isUndetermined(policy, object)
        ? Optional.of(Resolution.CLEARED)
        : Optional.empty();
  }

  private boolean isUndetermined(PolicyId policy, ObjectRef object) {
    return has(AuditKeys.undetermined(policy, object)) || has(AuditKeys.undetermined(null, object));
  }

  private boolean has(long key) {
    return Arrays.binarySearch(keys, key) >= 0;
  }

  private void flush() throws SQLException {
    sql.batch(
        """
        INSERT INTO violations (cluster, id, subject, policy_set, policy, action, api_version, kind,
          namespace, name, message, exemption_set, exemption, gateway, first_seen)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        added);
    sql.batch("UPDATE violations SET message = ? WHERE cluster = ? AND id = ?", reworded);
    // The replica that saw it first may have had a clock that ran ahead.
    sql.batch(
        """
        UPDATE violations SET ended = CASE WHEN first_seen > ? THEN first_seen ELSE ? END, resolution = ?
        WHERE cluster = ? AND id = ?
        """,
        ended);
    Stream.of(added, reworded, ended).forEach(List::clear);
  }
}
