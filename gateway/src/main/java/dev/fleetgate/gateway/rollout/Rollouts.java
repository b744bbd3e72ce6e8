package dev.fleetgate.gateway.rollout;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.fleetgate.gateway.audit.AuditCpuLimiter;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.config.RolloutSettings;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.database.Database;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.database.DatabaseHealth;
import dev.fleetgate.gateway.decisions.trial.TrialCount;
import dev.fleetgate.gateway.decisions.trial.TrialEvidence;
import dev.fleetgate.gateway.decisions.trial.TrialRunner;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.fleet.StagedVersions;
import dev.fleetgate.gateway.fleet.StartupState;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.gateway.policyset.StagedConfig;
import dev.fleetgate.gateway.policyset.StagedSet;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Texts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running gateway's rollouts. One thread of its own talks to the database. */
public final class Rollouts implements StagedVersions, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Rollouts.class);
  private static final Duration PAUSE = Duration.ofMillis(200);
  private static final int PAUSES_BETWEEN_REPORTS = 5;
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);
  private static final long REMOVAL_CHECKS = Duration.ofSeconds(30).toNanos();
  private static final int AUDITS_AT_ONCE = 4;

  private final ServerSettings settings;
  private final Database database;
  private final RolloutStore store;
  private final TrialSupport support;
  private final Map<String, TrackedRollout> tracked = new ConcurrentHashMap<>();
  private final Queue<TrackedRollout> dropped = new ConcurrentLinkedQueue<>();
  private final Set<String> unknown = ConcurrentHashMap.newKeySet();
  private final CountDownLatch closing = new CountDownLatch(1);
  private final Thread thread = Threads.create("rollouts", this::run);
  private volatile CompiledConfig latest;
  private volatile Map<String, String> trialErrors = Map.of();
  private volatile @Nullable Supplier<Fleet> fleet;
  private volatile Predicate<ClusterContext> isRegistered = cluster -> false;
  private List<String> checkedForRemoval = List.of();
  private long removalDue = System.nanoTime() + REMOVAL_CHECKS / 6;

  private Rollouts(StartupState startup, TrialRunner runner) {
    this.settings = startup.settings();
    this.latest = startup.compiled();
    // Not the history's connections, whose queue may be long.
    this.database = Database.open(settings.history(), settings.stateDir());
    this.store = new RolloutStore(database);
    this.support =
        new TrialSupport(
            runner,
            Threads.pool("trial-audit", AUDITS_AT_ONCE),
            new AuditCpuLimiter(1),
            cluster -> isRegistered.test(cluster));
  }

  /** Finds out which revisions are in force. It opens the database only if a set has a rollout. */
  public static Rollouts open(StartupState startup, TrialRunner runner) {
    Rollouts rollouts = new Rollouts(startup, runner);
    rollouts.load(startup.storedVersions());
    return rollouts;
  }

  private void load(Map<String, SetVersion> stored) {
    for (PolicySetConfig set : latest.config().policySets()) {
      if (set.rollout() == null) {
        continue;
      }
      TrackedRollout rollout = new TrackedRollout(set, settings.stateDir(), store, support);
      tracked.put(RolloutStore.keyOf(set), rollout);
      rollout.resume(latest, stored.get(set.name()));
      if (database.health().state() != DatabaseHealth.State.DOWN) {
        rollout.sync(set, latest, null, "");
      }
      if (!database.isShared()) {
        rollout.assumeFirst(latest);
      }
      if (rollout.staged() == null && latest.linker().versionOf(set.name()) != null) {
        unknown.add(set.name());
      }
    }
  }

  public void start(Supplier<Fleet> running, Predicate<ClusterContext> registered) {
    fleet = running;
    isRegistered = registered;
    thread.start();
  }

  @Override
  public Map<String, StagedSet> of(CompiledConfig compiled, Map<String, SetVersion> earlier) {
    Map<String, StagedSet> staged = new HashMap<>();
    Set<String> keys = new HashSet<>();
    for (PolicySetConfig set : compiled.config().policySets()) {
      RolloutSettings stages = set.rollout();
      if (stages != null) {
        keys.add(RolloutStore.keyOf(set));
        StagedSet known =
            tracked
                .computeIfAbsent(RolloutStore.keyOf(set), key -> add(set, compiled, earlier))
                .staged();
        // A tenant's first version may load later, and the one after it must not pass untried.
        SetVersion first =
            earlier.getOrDefault(set.name(), compiled.linker().versionOf(set.name()));
        if (known != null || (first != null && !unknown.contains(set.name()))) {
          staged.put(
              set.name(), known != null ? known : StagedSet.of(stages, requireNonNull(first)));
        }
      }
    }
    for (String key : List.copyOf(Sets.difference(tracked.keySet(), keys))) {
      dropped.add(requireNonNull(tracked.remove(key)));
    }
    unknown.removeIf(
        name ->
            staged.containsKey(name)
                || compiled.config().policySets().stream()
                    .noneMatch(set -> set.rollout() != null && set.name().equals(name)));
    latest = compiled;
    return staged;
  }

  @Override
  public Set<String> unknown() {
    return Set.copyOf(unknown);
  }

  private TrackedRollout add(
      PolicySetConfig set, CompiledConfig compiled, Map<String, SetVersion> earlier) {
    // A copy from an earlier rollout of the set is not what is in force now.
    new RolloutFolder(settings.stateDir(), set).delete();
    TrackedRollout rollout = new TrackedRollout(set, settings.stateDir(), store, support);
    boolean resumed = rollout.resume(compiled, earlier.get(earlierName(set, earlier.keySet())));
    // A set that is new here may be in the middle of a rollout, elsewhere or by another name.
    if (!(resumed && earlier.containsKey(set.name()))
        && database.health().state() != DatabaseHealth.State.DOWN) {
      rollout.sync(set, compiled, null, "");
    }
    rollout.assumeFirst(compiled);
    return rollout;
  }

  /** A new name for the same files goes on from the version that was in force under the old. */
  private String earlierName(PolicySetConfig set, Set<String> loaded) {
    return loaded.contains(set.name())
        ? set.name()
        : latest.config().policySets().stream()
            .filter(old -> Objects.equals(old.path(), set.path()))
            .filter(old -> Objects.equals(old.git(), set.git()))
            .map(PolicySetConfig::name)
            .findFirst()
            .orElse(set.name());
  }

  @Override
  public void placed(StagedConfig config) {
    Map<String, String> errors = new HashMap<>();
    for (String set : config.sets().keySet()) {
      config.trialErrors(set).stream()
          .findFirst()
          .ifPresent(
              error ->
                  errors.put(
                      set,
                      Texts.cut("it does not link with the revisions in force: " + error, 1024)));
    }
    trialErrors = errors;
  }

  private void run() {
    boolean failed = false;
    for (boolean last = false; !last; ) {
      last = closing.getCount() == 0;
      try {
        tick(last);
        failed = false;
      } catch (RuntimeException | Error fault) {
        if (!failed) {
          LOG.error("internal error in a rollout", fault);
        }
        failed = true;
      }
      for (int i = 0; i < PAUSES_BETWEEN_REPORTS; i++) {
        if (Uninterruptibles.awaitUninterruptibly(closing, PAUSE)
            || tracked.values().stream().anyMatch(TrackedRollout::isUrgent)) {
          break;
        }
      }
    }
    tracked.values().forEach(TrackedRollout::leave);
  }

  private void tick(boolean last) {
    CompiledConfig compiled = latest;
    for (TrackedRollout gone = dropped.poll(); gone != null; gone = dropped.poll()) {
      gone.leave();
      if (!tracked.containsKey(RolloutStore.keyOf(gone.set()))) {
        markRemoved(List.of(gone.set()), false);
      }
      checkedForRemoval = List.of();
    }
    List<PolicySetConfig> others = new ArrayList<>();
    for (PolicySetConfig set : compiled.config().policySets()) {
      TrackedRollout rollout = tracked.get(RolloutStore.keyOf(set));
      if (set.rollout() == null) {
        others.add(set);
      } else if (rollout != null) {
        rollout.sync(
            set, compiled, requireNonNull(fleet).get(), trialErrors.getOrDefault(set.name(), ""));
      }
    }
    markRemoved(others, last);
  }

  /** So that a rollout which is added again starts from what is in force then. */
  private void markRemoved(List<PolicySetConfig> sets, boolean last) {
    List<String> names = sets.stream().map(PolicySetConfig::name).toList();
    if (names.equals(checkedForRemoval)) {
      return;
    }
    List<RolloutFolder> copies =
        sets.stream()
            .map(set -> new RolloutFolder(settings.stateDir(), set))
            .filter(RolloutFolder::exists)
            .toList();
    copies.forEach(RolloutFolder::delete);
    if (copies.isEmpty() && (last || System.nanoTime() - removalDue < 0)) {
      return;
    }
    removalDue = System.nanoTime() + REMOVAL_CHECKS;
    try (Database existing = Database.openExisting(settings.history(), settings.stateDir())) {
      // A replica that still has the rollout takes the mark off, so it is set again and again.
      checkedForRemoval = new RolloutStore(existing).markRemoved(sets) ? List.of() : names;
    } catch (DatabaseException down) {
      // The history reports the outage.
    }
  }

  private Stream<RolloutStatus> statuses() {
    return tracked.values().stream()
        .flatMap(each -> Stream.ofNullable(each.status()))
        .sorted(Comparator.comparing(RolloutStatus::set));
  }

  /** It does not ask the database, and so never waits. */
  public MapValue describe() {
    return MapValue.builder()
        .put("rollouts", ListValue.from(statuses().toList(), RolloutStatus::described))
        .build();
  }

  public void bind(Metrics metrics) {
    List<String> set = List.of("set");
    metrics.gauge(
        "rollout_state",
        "1 for where a policy set's rollout stands",
        List.of("set", "state"),
        rows ->
            statuses()
                .forEach(each -> rows.add(1, each.set(), each.described().at("state").text())));
    metrics.gauge(
        "rollout_stage",
        "The stage in which a revision is on trial or halted, or 0",
        set,
        rows -> statuses().forEach(each -> rows.add(each.stage(), each.set())));
    metrics.gauge(
        "rollout_paused",
        "1 while this replica cannot take part in a rollout",
        set,
        rows -> statuses().forEach(each -> rows.add(each.problem().isEmpty() ? 0 : 1, each.set())));
    metrics.gauge(
        "rollout_trial_findings",
        "What the latest trial has counted, over all replicas",
        List.of("set", "type"),
        rows ->
            statuses()
                .forEach(
                    each ->
                        Stream.of(TrialCount.values())
                            .forEach(
                                type ->
                                    rows.add(
                                        (double)
                                            TrialEvidence.number(
                                                each.described()
                                                    .at("trial")
                                                    .at("counts")
                                                    .at(type.key())),
                                        each.set(),
                                        EnumNames.of(type)))));
  }

  /** Blocks for a few seconds at most, to report what the trials have found. */
  @Override
  public void close() {
    closing.countDown();
    if (thread.isAlive()) {
      Uninterruptibles.joinUninterruptibly(thread, CLOSE_TIMEOUT);
    }
    support.audits().shutdownNow();
    database.close();
  }
}
