package dev.fleetgate.gateway.facts;

import com.google.common.base.Ticker;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A cache of bounded weight, in which the owner that holds the most makes room. So a stream of new
 * keys from one owner displaces no other's entries, as it would in a library's cache. Safe on any
 * thread, and a read takes no lock.
 */
public final class FairCache<K, V> {
  private static final long NANOS_BETWEEN_SWEEPS = Duration.ofSeconds(1).toNanos();

  private final class Entry {
    final K key;
    final V value;
    final Share share;
    final long weight;
    final long expiry;
    volatile boolean used;

    Entry(K key, V value, Share share, long weight, long expiry) {
      this.key = key;
      this.value = value;
      this.share = share;
      this.weight = weight;
      this.expiry = expiry;
    }
  }

  private final class Share {
    final Object owner;
    final Set<Entry> oldestFirst = new LinkedHashSet<>();
    long weight;

    Share(Object owner) {
      this.owner = owner;
    }
  }

  private final Map<K, Entry> entries = new ConcurrentHashMap<>();
  private final Map<Object, Share> shares = new HashMap<>();
  private final long capacity;
  private final Ticker ticker;
  private long weight;
  private long lastSweep;

  public FairCache(long capacity, Ticker ticker) {
    this.capacity = capacity;
    this.ticker = ticker;
    this.lastSweep = ticker.read();
  }

  public @Nullable V get(K key) {
    Entry entry = entries.get(key);
    if (entry == null || ticker.read() - entry.expiry >= 0) {
      return null;
    }
    if (!entry.used) {
      entry.used = true;
    }
    return entry.value;
  }

  /** Replaces the key's entry. A value that outweighs the whole cache is not kept. */
  public synchronized void put(K key, V value, Object owner, long size, Duration life) {
    invalidate(key);
    if (size > capacity || life.isZero()) {
      return;
    }
    long now = ticker.read();
    Share share = shares.computeIfAbsent(owner, Share::new);
    Entry entry = new Entry(key, value, share, size, now + life.toNanos());
    entries.put(key, entry);
    share.oldestFirst.add(entry);
    share.weight += size;
    weight += size;
    if (weight > capacity && now - lastSweep >= NANOS_BETWEEN_SWEEPS) {
      lastSweep = now;
      List<Entry> expired =
          entries.values().stream().filter(each -> now - each.expiry >= 0).toList();
      expired.forEach(this::remove);
    }
    while (weight > capacity) {
      evictFrom(Collections.max(shares.values(), Comparator.comparingLong(each -> each.weight)));
    }
  }

  public synchronized void invalidate(K key) {
    Entry entry = entries.get(key);
    if (entry != null) {
      remove(entry);
    }
  }

  public synchronized long weight() {
    return weight;
  }

  /** An entry that was read since its last turn goes to the back once. */
  private void evictFrom(Share share) {
    Entry oldest = share.oldestFirst.iterator().next();
    for (int spared = 0; oldest.used && spared < share.oldestFirst.size(); spared++) {
      oldest.used = false;
      share.oldestFirst.remove(oldest);
      share.oldestFirst.add(oldest);
      oldest = share.oldestFirst.iterator().next();
    }
    remove(oldest);
  }

  private void remove(Entry entry) {
    entries.remove(entry.key);
    entry.share.oldestFirst.remove(entry);
    entry.share.weight -= entry.weight;
    weight -= entry.weight;
    if (entry.share.oldestFirst.isEmpty()) {
      shares.remove(entry.share.owner);
    }
  }
}
