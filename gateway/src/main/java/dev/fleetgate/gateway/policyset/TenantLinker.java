package dev.fleetgate.gateway.policyset;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Comparators;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.policies.load.LinkedSet;
import dev.fleetgate.policies.load.Linker.ScopedSet;
import dev.fleetgate.policies.spi.policy.LinkContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Links tenants' sets on other threads, so that a slow one holds up no reload. While a set is being
 * linked with a change of the fleet's sets, it keeps its earlier link. Safe on any thread.
 */
final class TenantLinker {
  /** How long one poll waits for a tenant that has an earlier link to fall back on. */
  private static final Duration WITH_FALLBACK = Duration.ofMillis(500);

  /** Longer, as the set is unavailable until it is linked. */
  private static final Duration WITHOUT_FALLBACK = Duration.ofSeconds(5);

  /** Linking cannot be stopped. The second thread is for the last good version, or a fixed one. */
  private static final int THREADS_PER_TENANT = 2;

  record Linked(LinkedSet admission, LinkedSet audit) {}

  /**
   * @param linked null if the set has never been linked with this scope
   * @param late whether the link that was asked for is yet to come
   */
  record Result(@Nullable Linked linked, boolean late) {}

  /** A tenant's version and scope, and the names of the sets that it sees. */
  private record JobKey(ScopedSet own, List<String> visible) {}

  private record Job(
      List<ScopedSet> visible, CompletableFuture<Linked> result, @Nullable Linked earlier) {
    @Nullable Linked newest() {
      return result.isDone() && !result.isCompletedExceptionally() ? result.join() : earlier;
    }
  }

  private final SetCache cache;
  private final Executor threads;
  private final Map<JobKey, Job> jobs = new HashMap<>();
  private final Set<JobKey> asked = new HashSet<>();
  private final Set<CompletableFuture<Linked>> late;
  private final Map<Map<String, String>, TenantLinker> variants =
      CacheBuilder.newBuilder().weakValues().<Map<String, String>, TenantLinker>build().asMap();
  private final Map<String, Long> nanosWaited = new HashMap<>();
  private Duration withoutFallback = WITHOUT_FALLBACK;

  TenantLinker(SetCache cache, Executor threads) {
    this(cache, threads, ConcurrentHashMap.newKeySet());
  }

  private TenantLinker(SetCache cache, Executor threads, Set<CompletableFuture<Linked>> late) {
    this.cache = cache;
    this.threads = threads;
    this.late = late;
  }

  /**
   * The linker for the clusters that a rollout gives these revisions, by set. It has jobs of its
   * own, so that no cluster falls back on a link with a revision that is on trial elsewhere.
   */
  synchronized TenantLinker forRevisions(Map<String, String> revisions) {
    return variants.computeIfAbsent(revisions, unused -> new TenantLinker(cache, threads, late));
  }

  /** Begins a poll, which may wait longer than usual. True if a late link has ended. */
  synchronized boolean poll(Duration timeout) {
    resetWaits(timeout);
    return late.removeIf(CompletableFuture::isDone);
  }

  private synchronized void resetWaits(Duration timeout) {
    withoutFallback = Comparators.max(timeout, WITHOUT_FALLBACK);
    nanosWaited.clear();
    variants.values().forEach(variant -> variant.resetWaits(timeout));
  }

  /** Forgets the finished links that nothing has asked for since the last call. */
  synchronized void dropUnused() {
    jobs.entrySet()
        .removeIf(job -> job.getValue().result.isDone() && !asked.contains(job.getKey()));
    asked.clear();
    variants.values().forEach(TenantLinker::dropUnusedIfAsked);
  }

  /** A reload that changes nothing does not ask a variant, which still needs its links. */
  private synchronized void dropUnusedIfAsked() {
    if (!asked.isEmpty()) {
      dropUnused();
    }
  }

  /** {@code uses} are the cluster's sets. It throws if linking did. */
  synchronized Result link(ScopedSet own, List<ScopedSet> uses) {
    List<ScopedSet> visible = LinkedSet.visibleTo(own, uses);
    JobKey key = new JobKey(own, visible.stream().map(use -> use.scope().set()).toList());
    asked.add(key);
    Job job = jobs.get(key);
    if ((job == null || !job.visible.equals(visible)) && hasThreadFor(own)) {
      job = new Job(visible, start(own, visible), job == null ? null : job.newest());
      jobs.put(key, job);
      await(key, job.result);
    }
    if (job != null && job.visible.equals(visible) && job.result.isDone()) {
      return new Result(job.result.join(), false);
    }
    return new Result(job == null ? null : job.newest(), true);
  }

  private boolean hasThreadFor(ScopedSet own) {
    List<ScopedSet> running =
        jobs.entrySet().stream()
            .filter(job -> !job.getValue().result.isDone())
            .map(job -> job.getKey().own)
            .filter(other -> other.scope().set().equals(own.scope().set()))
            .toList();
    return running.size() < THREADS_PER_TENANT && !running.contains(own);
  }

  private CompletableFuture<Linked> start(ScopedSet own, List<ScopedSet> visible) {
    return CompletableFuture.supplyAsync(
        () ->
            new Linked(
                cache.link(own, visible, LinkContext.Purpose.ADMISSION),
                cache.link(own, visible, LinkContext.Purpose.AUDIT)),
        threads);
  }

  private void await(JobKey key, CompletableFuture<Linked> result) {
    String set = key.own.scope().set();
    Duration timeout = hasFallback(key) ? WITH_FALLBACK : withoutFallback;
    long start = System.nanoTime();
    // A failure is thrown when the result is taken.
    if (!Threads.await(result, timeout.toNanos() - nanosWaited.getOrDefault(set, 0L))) {
      late.add(result);
    }
    nanosWaited.merge(set, System.nanoTime() - start, Long::sum);
  }

  private boolean hasFallback(JobKey key) {
    return jobs.entrySet().stream()
        .filter(job -> job.getKey().own.scope().equals(key.own.scope()))
        .filter(job -> job.getKey().visible.equals(key.visible))
        .anyMatch(job -> job.getValue().newest() != null);
  }
}
