package dev.fleetgate.gateway.facts;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the lookups that run at services outside the clusters. Lanes take turns, and neither a
 * slow destination nor a busy owner can take all places. Safe on any thread.
 */
public final class OutboundQueue {
  public static final int RUNNING_IN_A_LANE = 8;
  public static final int WAITING_IN_A_LANE = 128;

  private static final int RUNNING_AT_A_DESTINATION = 32;

  /** The first lookup of a lane may start up to twice these limits, so slow lanes leave room. */
  private static final int RUNNING_FOR_AN_OWNER = 32;

  private static final int RUNNING = 128;

  private static final int WAITING_FOR_AN_OWNER = 512;

  /** Beyond it, each owner may still have a few waiting. */
  private static final int WAITING = 4096;

  /**
   * One owner's lookups at one destination.
   *
   * @param width how many may run at once, up to {@link #RUNNING_IN_A_LANE}
   */
  public record Lane(Object owner, String destination, int width) {}

  private record Job(Lane lane, Supplier<Future<?>> work, Promise<Void> done) {}

  private final Map<Lane, Deque<Job>> waiting = new LinkedHashMap<>();
  private final Multiset<Object> waitingByOwner = HashMultiset.create();
  private final Multiset<Lane> runningByLane = HashMultiset.create();
  private final Multiset<Object> runningByOwner = HashMultiset.create();
  private final Multiset<String> runningByDestination = HashMultiset.create();
  private boolean starting;

  /**
   * Starts the work in its turn, which lasts until its future ends. Null if too much is waiting.
   */
  public @Nullable Future<Void> submit(Lane lane, Supplier<Future<?>> work) {
    Job job = new Job(lane, work, Promise.promise());
    if (!add(job)) {
      return null;
    }
    startWhatFits();
    return job.done.future();
  }

  private synchronized boolean add(Job job) {
    Deque<Job> queue = waiting.get(job.lane);
    int ofOwner = waitingByOwner.size() < WAITING ? WAITING_FOR_AN_OWNER : RUNNING_IN_A_LANE;
    boolean full =
        (queue != null && queue.size() >= WAITING_IN_A_LANE)
            || waitingByOwner.count(job.lane.owner) >= ofOwner;
    if (full && !(queue == null && hasRoom(job.lane))) {
      return false;
    }
    waiting.computeIfAbsent(job.lane, unused -> new ArrayDeque<>(2)).add(job);
    waitingByOwner.add(job.lane.owner);
    return true;
  }

  /** On one thread at a time, since work that ends at once must not deepen the stack. */
  private void startWhatFits() {
    synchronized (this) {
      if (starting) {
        return;
      }
      starting = true;
    }
    for (Job next = take(); next != null; next = take()) {
      start(next);
    }
  }

  private synchronized @Nullable Job take() {
    Map.Entry<Lane, Deque<Job>> next =
        waiting.entrySet().stream().filter(each -> hasRoom(each.getKey())).findFirst().orElse(null);
    if (next == null) {
      starting = false;
      return null;
    }
    Lane lane = next.getKey();
    Deque<Job> queue = next.getValue();
    Job job = queue.remove();
    waiting.remove(lane);
    if (!queue.isEmpty()) {
      waiting.put(lane, queue);
    }
    waitingByOwner.remove(lane.owner);
    runningByLane.add(lane);
    runningByOwner.add(lane.owner);
    runningByDestination.add(lane.destination);
    return job;
  }

  private boolean hasRoom(Lane lane) {
    int own = runningByLane.count(lane);
    int factor = own == 0 ? 2 : 1;
    return own < Math.min(lane.width, RUNNING_IN_A_LANE)
        && runningByDestination.count(lane.destination) < RUNNING_AT_A_DESTINATION
        && runningByOwner.count(lane.owner) < factor * RUNNING_FOR_AN_OWNER
        && runningByLane.size() < factor * RUNNING;
  }

  private void start(Job job) {
    Future.succeededFuture(job)
        .compose(started -> started.work.get().<Void>mapEmpty())
        .onComplete(
            outcome -> {
              end(job.lane);
              job.done.handle(outcome);
              startWhatFits();
            });
  }

  private synchronized void end(Lane lane) {
    runningByLane.remove(lane);
    runningByOwner.remove(lane.owner);
    runningByDestination.remove(lane.destination);
  }
}
