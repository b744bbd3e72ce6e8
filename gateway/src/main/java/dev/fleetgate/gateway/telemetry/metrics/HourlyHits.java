package dev.fleetgate.gateway.telemetry.metrics;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Range;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Texts;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Counts hits by hour and namespace, until the history takes them. Safe on any thread. */
public final class HourlyHits {
  /** Each takes about 250 bytes, and as many again may wait in a write: 2% of the heap in all. */
  static final int MAX_COUNTERS = (int) Math.min(50_000, Runtime.getRuntime().maxMemory() / 25_000);

  /** Once half of the counters are taken, a cluster that has so many gets no more. */
  private static final int CLUSTER_SHARE = 500;

  private static final int MAX_NAMESPACE_LENGTH = 63;

  /**
   * What one counter counts.
   *
   * @param set of the exemption if there is one, and else of the policy
   * @param exemption empty for a policy's hit
   * @param policy empty for an exemption's hit on any policy
   * @param effect empty for an exemption's hit
   */
  public record Key(
      Instant hour,
      String cluster,
      String namespace,
      String set,
      String exemption,
      String policy,
      String effect) {}

  private final InstantSource clock;
  private final Map<Key, Long> counts = new ConcurrentHashMap<>();
  private final Multiset<String> countersByCluster = ConcurrentHashMultiset.create();
  private final Map<String, Range<Instant>> lost = new ConcurrentHashMap<>();

  public HourlyHits(InstantSource clock) {
    this.clock = clock;
  }

  /** A review counts once for each policy and effect, and once for each exemption. */
  public void count(String cluster, String namespace, Decision decision) {
    if (decision.results().isEmpty()) {
      return;
    }
    Instant now = clock.instant();
    Instant hour = now.truncatedTo(ChronoUnit.HOURS);
    String cut = Texts.cut(namespace, MAX_NAMESPACE_LENGTH);
    Set<Key> keys = new HashSet<>();
    for (PolicyResult result : decision.results()) {
      String policy = bounded(result.source().policy().name());
      String effect = effectOf(result.effect(), decision.observed());
      keys.add(new Key(hour, cluster, cut, result.source().scope().set(), "", policy, effect));
      if (result instanceof PolicyResult.Exempted exempted) {
        String set = exempted.by().scope().set();
        String name = bounded(exempted.by().exemption().name());
        keys.add(new Key(hour, cluster, cut, set, name, policy, ""));
        keys.add(new Key(hour, cluster, cut, set, name, "", ""));
      }
    }
    keys.forEach(key -> add(key, now));
  }

  /** PostgreSQL refuses a key above 2,700 bytes, and all hits that are written with it. */
  public static String bounded(String name) {
    return name.length() <= 128
        ? name
        : Texts.cut(name, CharMatcher.ascii().matchesAllOf(name) ? 512 : 128);
  }

  private static String effectOf(PolicyResult.Effect effect, boolean observed) {
    boolean acts =
        effect == PolicyResult.Effect.DENY
            || effect == PolicyResult.Effect.WARN
            || effect == PolicyResult.Effect.MUTATE;
    return (observed && acts ? "observed_" : "") + EnumNames.of(effect);
  }

  void add(Key key, Instant now) {
    if (!counts.containsKey(key) && isFullFor(key.cluster)) {
      lost.merge(key.cluster, Range.singleton(now), Range::span);
    } else if (counts.merge(key, 1L, Long::sum) == 1) {
      countersByCluster.add(key.cluster);
    }
  }

  private boolean isFullFor(String cluster) {
    int size = counts.size();
    return size >= MAX_COUNTERS
        || (size >= MAX_COUNTERS / 2 && countersByCluster.count(cluster) >= CLUSTER_SHARE);
  }

  public boolean isEmpty() {
    return counts.isEmpty() && lost.isEmpty();
  }

  /** Removes the counts. No hit is lost or taken twice, whatever other threads do meanwhile. */
  public Map<Key, Long> take() {
    Map<Key, Long> taken = drain(counts);
    taken.keySet().forEach(key -> countersByCluster.remove(key.cluster));
    return taken;
  }

  /** Removes, by cluster, the times in which hits found no room. */
  public Map<String, Range<Instant>> takeLost() {
    return drain(lost);
  }

  private static <K, V> Map<K, V> drain(Map<K, V> map) {
    Map<K, V> taken = new HashMap<>();
    for (K key : Set.copyOf(map.keySet())) {
      V value = map.remove(key);
      if (value != null) {
        taken.put(key, value);
      }
    }
    return taken;
  }
}
