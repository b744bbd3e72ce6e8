package dev.fleetgate.gateway.fleet;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the request bodies in memory, for the process and for each cluster. Safe on any thread.
 */
public final class BytesInFlight {
  /** Each cluster may hold this much even when others have taken all the rest. */
  private static final long GUARANTEED = 256 << 10;

  /**
   * Large bodies, stalled ones too, leave this much of a cluster's share to those of the usual
   * size.
   */
  private static final long KEPT_FOR_SMALL = 1 << 20;

  private static final long SMALL = 128 << 10;

  private final long limit;
  private final AtomicLong held = new AtomicLong();

  public BytesInFlight(long limit) {
    this.limit = limit;
  }

  /**
   * Parsed JSON takes up to twenty times its size. Half the limit always fits one body of 8 MiB.
   */
  static BytesInFlight forThisHeap() {
    return new BytesInFlight(
        Math.max(20 << 20, Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 20)));
  }

  public Share share() {
    return new Share();
  }

  /** One cluster's part: at most half. */
  public final class Share {
    private final AtomicLong own = new AtomicLong();

    private Share() {}

    public boolean tryTake(long bytes) {
      long ofCluster = own.addAndGet(bytes);
      long ofAll = held.addAndGet(bytes);
      long spared = bytes <= SMALL ? 0 : KEPT_FOR_SMALL;
      if (ofCluster <= GUARANTEED || (ofCluster + spared <= limit / 2 && ofAll + spared <= limit)) {
        return true;
      }
      give(bytes);
      return false;
    }

    public void give(long bytes) {
      own.addAndGet(-bytes);
      held.addAndGet(-bytes);
    }
  }
}
