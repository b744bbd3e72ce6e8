package dev.fleetgate.gateway.image.http;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;

/** Bounds the memory that running lookups hold. One owner gets half. Safe on any thread. */
public final class ReceiveBudget {
  private static final int MAX_FOR_A_LOOKUP = 32 << 20;

  /** Enough for a usual verification, which therefore never fails for others' large answers. */
  private static final int FREE_FOR_A_LOOKUP = 128 << 10;

  private final Multiset<Object> heldByOwner = HashMultiset.create();
  private final long capacity;

  public ReceiveBudget(long capacity) {
    this.capacity = capacity;
  }

  public Part open(Object owner) {
    return new Part(owner);
  }

  private synchronized boolean tryTake(Object owner, int bytes) {
    if (heldByOwner.size() + bytes > capacity || heldByOwner.count(owner) + bytes > capacity / 2) {
      return false;
    }
    heldByOwner.add(owner, bytes);
    return true;
  }

  private synchronized void giveBack(Object owner, int bytes) {
    heldByOwner.remove(owner, bytes);
  }

  /** What one lookup holds. */
  public final class Part {
    private final Object owner;
    private long used;
    private int taken;
    private boolean closed;

    private Part(Object owner) {
      this.owner = owner;
    }

    /** Throws a {@link RemoteFailure} if there is no room, or if the lookup has ended. */
    public synchronized void take(long bytes) {
      if (closed) {
        throw new RemoteFailure(Reason.UNREACHABLE, "the lookup has ended");
      }
      if (used + bytes > MAX_FOR_A_LOOKUP) {
        throw new RemoteFailure(
            Reason.TOO_LARGE, "the answers are above " + (MAX_FOR_A_LOOKUP >> 20) + " MiB in all");
      }
      int more = (int) Math.max(0, used + bytes - FREE_FOR_A_LOOKUP) - taken;
      if (more > 0 && !tryTake(owner, more)) {
        throw new RemoteFailure(Reason.THROTTLED, "too many large answers are being read");
      }
      used += bytes;
      taken += more;
    }

    public synchronized void close() {
      closed = true;
      giveBack(owner, taken);
      taken = 0;
    }
  }
}
