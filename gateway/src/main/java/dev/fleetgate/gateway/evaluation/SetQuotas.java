package dev.fleetgate.gateway.evaluation;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.fleetgate.gateway.support.PreemptivePool;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What each policy set of one cluster may use for its policies that are a tenant's or advisory.
 * Safe on any thread.
 */
public final class SetQuotas {
  /** Requests that wait for a set keep their memory, which other requests need. */
  private static final long MAX_BYTES_PER_SET = 4 << 20;

  /** So that at most 256 requests wait for a set. */
  private static final long MIN_BYTES = 16 << 10;

  /** This many waiting requests show that a set gets more costly ones than it can evaluate. */
  static final int BACKLOG = 8;

  private final PreemptivePool pool;
  private final AtomicLong room;
  private final LookupLimiter limiter = new LookupLimiter();

  /** A set's quota lasts while anything uses it, so those of removed sets go. */
  private final LoadingCache<String, Quota> quotas =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .weakValues()
          .build(CacheLoader.from(() -> new Quota()));

  /** {@code room} is in bytes, and is for the waiting requests of all sets in all clusters. */
  public SetQuotas(PreemptivePool pool, AtomicLong room) {
    this.pool = pool;
    this.room = room;
  }

  Quota of(String set) {
    return quotas.getUnchecked(set);
  }

  boolean hasBacklog(String set) {
    Quota quota = quotas.getIfPresent(set);
    return quota != null && quota.hasBacklog();
  }

  final class Quota {
    private final PreemptivePool.Lane workers = pool.lane();
    private final LookupLimiter.Lane lookups = limiter.lane();
    private long own;
    private int waiting;

    private Quota() {}

    PreemptivePool.Lane workers() {
      return workers;
    }

    LookupLimiter.Lane lookups() {
      return lookups;
    }

    /** Lets a request of this size wait for the set. One always may. */
    synchronized boolean tryEnter(long size) {
      // A set may hold no more than is still free, so busy sets leave room for others.
      if (own > 0 && own >= Math.min(MAX_BYTES_PER_SET, room.get())) {
        return false;
      }
      waiting++;
      own += counted(size);
      room.addAndGet(-counted(size));
      return true;
    }

    synchronized void leave(long size) {
      waiting--;
      own -= counted(size);
      room.addAndGet(counted(size));
    }

    private synchronized boolean hasBacklog() {
      return waiting >= BACKLOG;
    }

    /** Whether a request of this size, which has entered, takes more memory than sets are given. */
    boolean isExceededBy(long size) {
      return size > MAX_BYTES_PER_SET || room.get() < 0;
    }

    /** One huge request fills its own set's quota, and no other's. */
    private static long counted(long size) {
      return Math.max(MIN_BYTES, Math.min(size, MAX_BYTES_PER_SET));
    }
  }
}
