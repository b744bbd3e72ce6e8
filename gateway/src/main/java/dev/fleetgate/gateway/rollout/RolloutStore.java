package dev.fleetgate.gateway.rollout;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.database.Database;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.database.Transaction;
import dev.fleetgate.gateway.rollout.state.Revision;
import dev.fleetgate.gateway.rollout.state.Rollout;
import dev.fleetgate.gateway.rollout.state.RolloutJson;
import dev.fleetgate.gateway.rollout.state.RolloutPhase;
import dev.fleetgate.gateway.rollout.state.RolloutStep;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.policies.model.value.EnumNames;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Keeps rollouts, their revisions' files and their steps in the database. It blocks. */
public final class RolloutStore {
  /** Of one revision's files, as they are stored. */
  static final int MAX_REVISION_LENGTH = 32 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(RolloutStore.class);
  private static final Duration TIME_LIMIT = Duration.ofSeconds(8);

  /** A rollout, and the time on the clock that all its replicas share. */
  public record Snapshot(Rollout rollout, Instant now) {}

  /** What a replica brings to a rollout. */
  interface Contribution {
    /** The state to begin with, if the database has none. */
    Rollout seed();

    /** Whether it has been part of the rollout before this start or reload. */
    boolean isResumed();

    /** Whether its copy of the rollout has steps that the database has lost. */
    boolean isAheadOf(Rollout stored);

    /** Null unless the set's own files have loaded. */
    @Nullable Revision own();

    void applyTo(Rollout rollout, Instant now);

    /** Null if it does not have them. */
    @Nullable String filesOf(Revision revision);
  }

  private record Row(String state, boolean removed) {}

  private record Changed(Snapshot snapshot, List<RolloutStep> steps) {}

  private final Database database;

  public RolloutStore(Database database) {
    this.database = database;
  }

  /** Files that were read as a tenant's must never serve a fleet's set. */
  static String keyOf(PolicySetConfig set) {
    return set.name() + (set.scope().namespaces().isEmpty() ? "" : "/tenant");
  }

  public Optional<Snapshot> read(PolicySetConfig set) throws DatabaseException {
    return database.read(
        TIME_LIMIT,
        sql -> {
          Row row = row(sql, set);
          return row == null ? Optional.empty() : Optional.of(new Snapshot(parse(row), now(sql)));
        });
  }

  Optional<String> files(PolicySetConfig set, Revision revision) throws DatabaseException {
    return database.read(
        TIME_LIMIT,
        sql ->
            sql.first(
                "SELECT files FROM rollout_revisions WHERE set_key = ? AND digest = ?",
                row -> row.getString(1),
                keyOf(set),
                revision.digest()));
  }

  /** Applies a person's decision. Empty if the set has no rollout yet. */
  public Optional<Snapshot> decide(PolicySetConfig set, BiConsumer<Rollout, Instant> decision)
      throws DatabaseException {
    return database.write(
        TIME_LIMIT,
        sql -> {
          Row row = lock(sql, set);
          if (row == null) {
            return Optional.empty();
          }
          Snapshot snapshot = new Snapshot(parse(row), now(sql));
          decision.accept(snapshot.rollout, snapshot.now);
          save(sql, set, snapshot, snapshot.rollout.takeSteps());
          return Optional.of(snapshot);
        });
  }

  Snapshot contribute(PolicySetConfig set, Contribution replica) throws DatabaseException {
    Changed changed = database.write(TIME_LIMIT, sql -> contribute(sql, set, replica));
    for (RolloutStep step : changed.steps) {
      LOG.atLevel(step.type() == RolloutStep.Type.HALTED ? Level.WARN : Level.INFO)
          .addKeyValue(LogKeys.REVISION, step.revision())
          .addKeyValue(LogKeys.CAUSE, step.detail())
          .log(
              "rollout of policy set \"{}\": {}{}",
              set.name(),
              EnumNames.of(step.type()),
              step.stage() == 0 ? "" : " in stage " + step.stage());
    }
    return changed.snapshot;
  }

  private Changed contribute(Transaction sql, PolicySetConfig set, Contribution replica)
      throws SQLException {
    Row row = lock(sql, set);
    boolean first =
        row == null
            && sql.update(
                    "INSERT INTO rollouts VALUES (?, '', 0) ON CONFLICT DO NOTHING", keyOf(set))
                > 0;
    row = first || row != null ? row : lock(sql, set);
    Instant now = now(sql);
    Rollout rollout = row == null ? null : parse(row);
    List<RolloutStep> steps = new ArrayList<>();
    if (rollout == null
        || (requireNonNull(row).removed && !replica.isResumed() && !rollout.hasLiveReplica(now))) {
      Revision own = replica.own();
      Rollout renamed = own == null || replica.isResumed() ? null : takeOver(sql, set, own, now);
      rollout = renamed != null ? renamed : replica.seed();
      steps.add(
          initial(
              rollout,
              renamed != null
                  ? "taken over from another set with the same files"
                  : "in force without a trial"));
    } else if (replica.isAheadOf(rollout)) {
      rollout = replica.seed();
      steps.add(initial(rollout, "the database had lost steps, and took a replica's copy"));
    }
    replica.applyTo(rollout, now);
    steps.addAll(rollout.takeSteps());
    Snapshot snapshot = new Snapshot(rollout, now);
    save(sql, set, snapshot, steps);
    if (row != null && row.removed) {
      sql.update("UPDATE rollouts SET removed = 0 WHERE set_key = ?", keyOf(set));
    }
    keepFiles(sql, set, rollout, replica);
    return new Changed(snapshot, steps);
  }

  private static RolloutStep initial(Rollout rollout, String detail) {
    return new RolloutStep(RolloutStep.Type.INITIAL, rollout.base().name(), 0, detail);
  }

  /**
   * Copies another set's unfinished rollout of these files, so that a new name does not put them in
   * force. Null if there is none. A digest covers the set's path, and whether it is a tenant's.
   */
  private static @Nullable Rollout takeOver(
      Transaction sql, PolicySetConfig set, Revision own, Instant now) throws SQLException {
    List<Map.Entry<String, Row>> others =
        sql.list(
            "SELECT r.set_key, r.state FROM rollouts r JOIN rollout_revisions v"
                + " ON v.set_key = r.set_key WHERE v.digest = ? AND r.removed = 0 AND r.set_key <> ?",
            row -> Map.entry(row.getString(1), new Row(row.getString(2), false)),
            own.digest(),
            keyOf(set));
    for (Map.Entry<String, Row> other : others) {
      Rollout rollout = parse(other.getValue());
      if (rollout.phase() != RolloutPhase.COMPLETE && rollout.latest().hasSameFiles(own)) {
        sql.update(
            "INSERT INTO rollout_revisions SELECT ?, digest, files FROM rollout_revisions"
                + " WHERE set_key = ? ON CONFLICT DO NOTHING",
            keyOf(set),
            other.getKey());
        rollout.takeOver(now);
        return rollout;
      }
    }
    return null;
  }

  private static void keepFiles(
      Transaction sql, PolicySetConfig set, Rollout rollout, Contribution replica)
      throws SQLException {
    Set<String> stored =
        new HashSet<>(
            sql.list(
                "SELECT digest FROM rollout_revisions WHERE set_key = ?",
                row -> row.getString(1),
                keyOf(set)));
    for (Revision revision : rollout.revisionsInUse()) {
      String files = stored.remove(revision.digest()) ? null : replica.filesOf(revision);
      if (files != null) {
        sql.update(
            "INSERT INTO rollout_revisions VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            keyOf(set),
            revision.digest(),
            files);
      }
    }
    for (String unused : stored) {
      sql.update(
          "DELETE FROM rollout_revisions WHERE set_key = ? AND digest = ?", keyOf(set), unused);
    }
  }

  /** Notes that these sets follow their files. Returns whether any of them has had a rollout. */
  boolean markRemoved(List<PolicySetConfig> sets) throws DatabaseException {
    Map<String, Boolean> removed = new HashMap<>();
    database.read(
        TIME_LIMIT,
        sql ->
            sql.list(
                "SELECT set_key, removed FROM rollouts",
                row -> removed.put(row.getString(1), row.getInt(2) != 0)));
    removed.keySet().retainAll(sets.stream().map(RolloutStore::keyOf).toList());
    for (String key : Maps.filterValues(removed, done -> !done).keySet()) {
      database.write(
          TIME_LIMIT, sql -> sql.update("UPDATE rollouts SET removed = 1 WHERE set_key = ?", key));
    }
    return !removed.isEmpty();
  }

  private static void save(
      Transaction sql, PolicySetConfig set, Snapshot snapshot, List<RolloutStep> steps)
      throws SQLException {
    sql.update(
        "UPDATE rollouts SET state = ? WHERE set_key = ?",
        RolloutJson.write(snapshot.rollout),
        keyOf(set));
    for (RolloutStep step : steps) {
      long id =
          1 + sql.number("SELECT max(id) FROM rollout_steps WHERE policy_set = ?", set.name());
      sql.update(
          "INSERT INTO rollout_steps VALUES (?, ?, ?, ?, ?, ?, ?)",
          set.name(),
          id,
          snapshot.now,
          EnumNames.of(step.type()),
          step.revision(),
          step.stage(),
          step.detail());
    }
  }

  private static @Nullable Row lock(Transaction sql, PolicySetConfig set) throws SQLException {
    return sql.update("UPDATE rollouts SET removed = removed WHERE set_key = ?", keyOf(set)) == 0
        ? null
        : row(sql, set);
  }

  private static @Nullable Row row(Transaction sql, PolicySetConfig set) throws SQLException {
    return sql.first(
            "SELECT state, removed FROM rollouts WHERE set_key = ?",
            row -> new Row(row.getString(1), row.getInt(2) != 0),
            keyOf(set))
        .orElse(null);
  }

  private static Rollout parse(Row row) throws SQLException {
    try {
      return RolloutJson.read(row.state);
    } catch (IllegalArgumentException unreadable) {
      throw new SQLException(unreadable.getMessage(), unreadable);
    }
  }

  /** The clocks of replicas on several machines can differ. */
  private Instant now(Transaction sql) throws SQLException {
    return Instant.ofEpochMilli(
        database.isShared()
            ? sql.number("SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)")
            : System.currentTimeMillis());
  }
}
