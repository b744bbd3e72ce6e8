package dev.fleetgate.gateway.decisions.store;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A queue for one consumer, bounded in bytes and to half per owner. Adding never blocks. */
public final class RecordQueue<T> {
  private record Item<T>(T content, String owner, long bytes) {}

  private final long limit;
  private final Deque<Item<T>> items = new ArrayDeque<>();
  private final Map<String, Long> owned = new HashMap<>();
  private @Nullable Item<T> current;
  private long bytes;
  private boolean closed;

  public RecordQueue(long limit) {
    this.limit = limit;
  }

  /** An owner may pass its half by one item, so that a large one can be taken at all. */
  public synchronized boolean offer(T content, String owner, long size) {
    if (closed || bytes + size > limit || owned.getOrDefault(owner, 0L) >= limit / 2) {
      return false;
    }
    items.add(new Item<>(content, owner, size));
    bytes += size;
    owned.merge(owner, size, Long::sum);
    if (bytes >= limit / 16) {
      notifyAll();
    }
    return true;
  }

  /** Whether it would still be nearly empty with so many bytes more. */
  public synchronized boolean hasAmpleRoomFor(long size) {
    return bytes + size <= limit / 8;
  }

  /** An item counts until the next call, since it stays in memory while it is worked on. */
  public synchronized @Nullable T poll() {
    Item<T> done = current;
    if (done != null) {
      bytes -= done.bytes;
      owned.computeIfPresent(
          done.owner, (owner, held) -> held == done.bytes ? null : held - done.bytes);
    }
    current = items.poll();
    return current == null ? null : current.content;
  }

  /**
   * Waits for a batch, since waking a thread for each item would cost more than writing it. Returns
   * false once the queue is closed and empty.
   */
  @SuppressWarnings("WaitNotInLoop") // Waking early is harmless.
  public synchronized boolean awaitBatch(Duration maxWait) throws InterruptedException {
    if (!closed && bytes < limit / 16) {
      wait(maxWait.toMillis());
    }
    return !closed || !items.isEmpty();
  }

  public synchronized void close() {
    closed = true;
    notifyAll();
  }
}
