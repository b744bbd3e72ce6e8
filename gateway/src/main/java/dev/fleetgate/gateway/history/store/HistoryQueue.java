package dev.fleetgate.gateway.history.store;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The writes that wait for the database, in order and within a bound. Safe on any thread. */
final class HistoryQueue {
  private final long capacity;
  private final Deque<HistoryWrite> writes = new ArrayDeque<>();
  private long weight;

  HistoryQueue(long capacity) {
    this.capacity = capacity;
  }

  /** Waits for room while {@code worthWaiting} holds. An empty queue takes a write of any size. */
  synchronized boolean offer(HistoryWrite write, BooleanSupplier worthWaiting) {
    try {
      // A backlog of audits must not keep out the small writes, which cannot wait.
      long limit = write.kind() == LostWrite.AUDIT ? capacity - capacity / 8 : capacity;
      while (weight + write.weight() > limit && !writes.isEmpty()) {
        if (!worthWaiting.getAsBoolean()) {
          return false;
        }
        wait(200);
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      return false;
    }
    add(write);
    return true;
  }

  /** For a write that has a bound of its own. */
  synchronized void add(HistoryWrite write) {
    writes.add(write);
    weight += write.weight();
    notifyAll();
  }

  /** The oldest write, which stays in the queue. Null if none comes in time. */
  @SuppressWarnings("WaitNotInLoop") // The caller loops.
  synchronized @Nullable HistoryWrite peek(Duration time) throws InterruptedException {
    if (writes.isEmpty()) {
      wait(time.toMillis());
    }
    return writes.peek();
  }

  synchronized void removeOldest() {
    try (HistoryWrite write = writes.remove()) {
      weight -= write.weight();
      notifyAll();
    }
  }

  synchronized int size() {
    return writes.size();
  }

  synchronized void clear() {
    while (!writes.isEmpty()) {
      removeOldest();
    }
  }

  synchronized void wake() {
    notifyAll();
  }
}
