package dev.fleetgate.gateway.git;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Futures;
import dev.fleetgate.gateway.config.GitRemote;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches the refs of one repository at intervals, on at most one thread of its own. Their states
 * change only in {@link #poll}, and together, so sets on one ref never see different commits.
 */
final class RepositoryFollower {
  private static final Logger LOG = LoggerFactory.getLogger(RepositoryFollower.class);
  private static final Duration MAX_RETRY_DELAY = Duration.ofSeconds(30);

  private record Running(Thread thread, FutureTask<Map<String, RefState>> result, Deadline due) {}

  private final String url;
  private final CommitStore store;
  private final GitLimits limits;
  private final RepositoryFetch fetch;
  private final Set<RefState.Tip> damaged = ConcurrentHashMap.newKeySet();
  private volatile Map<String, RefState> states = Map.of();
  private @Nullable Running running;
  private long lastStart;

  RepositoryFollower(GitRemote remote, CommitStore store, GitLimits limits) {
    this.url = remote.url();
    this.store = store;
    this.limits = limits;
    this.fetch = new RepositoryFetch(remote, store, limits);
  }

  /** Safe on any thread. */
  @Nullable RefState stateOf(String ref) {
    return states.get(ref);
  }

  /** Asks for a new copy. Safe on any thread. */
  void reportDamaged(RefState.Tip tip) {
    damaged.add(tip);
  }

  /**
   * Takes the result of a fetch that has ended, and starts the next if it is due. It never waits.
   *
   * @param cleanUp runs on the fetch's thread, after a fetch that got an answer
   */
  void poll(Set<String> refs, Duration interval, Runnable cleanUp) {
    if (!states.keySet().equals(refs)) {
      Map<String, RefState> known = states;
      states = Maps.toMap(refs, ref -> known.containsKey(ref) ? known.get(ref) : unfetched(ref));
    }
    collect();
    boolean failing = states.values().stream().anyMatch(state -> !state.failure().isEmpty());
    Duration delay = failing ? Comparators.min(interval, MAX_RETRY_DELAY) : interval;
    if (running == null
        && (System.nanoTime() - lastStart >= delay.toNanos()
            || !damaged.isEmpty()
            || !states.values().stream().allMatch(RefState::isKnown))) {
      start(cleanUp);
    }
  }

  private RefState unfetched(String ref) {
    return new RefState(null, "", "", store.confirmedAt(ref).orElse(null));
  }

  private void start(Runnable cleanUp) {
    Map<String, RefState> before = states;
    Set<RefState.Tip> reported = Set.copyOf(damaged);
    damaged.removeAll(reported);
    // A report about an earlier copy has been dealt with.
    Set<String> commits =
        reported.stream()
            .filter(tip -> before.values().stream().anyMatch(state -> tip.equals(state.tip())))
            .map(RefState.Tip::commit)
            .collect(Collectors.toSet());
    Deadline due = Deadline.in(limits.fetch());
    FutureTask<Map<String, RefState>> result =
        new FutureTask<>(() -> fetchNow(before, commits, due, cleanUp));
    lastStart = System.nanoTime();
    running = new Running(Threads.create("git", result), result, due);
    running.thread.start();
  }

  private Map<String, RefState> fetchNow(
      Map<String, RefState> before, Set<String> commits, Deadline due, Runnable cleanUp) {
    try {
      Map<String, RefState> after = fetch.run(before, commits, due);
      if (after.values().stream().anyMatch(state -> state.failure().isEmpty())) {
        cleanUp.run();
      }
      return after;
    } catch (RuntimeException | Error fault) {
      String why = "internal error: " + fault.getClass().getName();
      if (before.values().stream().noneMatch(state -> state.failure().equals(why))) {
        LOG.error("internal error while fetching {}", url, fault);
      }
      return Maps.transformValues(before, state -> state.failed(why));
    }
  }

  private void collect() {
    Running task = running;
    if (task != null && task.result.isDone()) {
      running = null;
      take(requireNonNull(Futures.getUnchecked(task.result)));
    } else if (task != null && task.due.passed()) {
      task.thread.interrupt();
      take(Maps.transformValues(states, state -> state.failed(limits.timedOut())));
    }
  }

  private void take(Map<String, RefState> fetched) {
    Map<String, RefState> next = new HashMap<>(states);
    next.replaceAll(fetched::getOrDefault);
    states = Map.copyOf(next);
  }

  /** Waits until the fetch that is running has ended, or until its deadline or {@code limit}. */
  void await(Deadline limit) {
    Running task = running;
    if (task != null) {
      Threads.await(
          task.result,
          Duration.ofMillis(Math.min(limit.millisLeft(), task.due.millisLeft()) + 1).toNanos());
      collect();
    }
  }

  void stop() {
    if (running != null) {
      running.thread.interrupt();
    }
  }
}
