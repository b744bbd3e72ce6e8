package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.model.value.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The results that one request's policies have reached so far. Its facts never change, so a result
 * stands: it is not computed again, and not lost when time runs out. Safe on any thread.
 */
public final class ResultCache {
  private final Map<Turn, Object> results = new ConcurrentHashMap<>(32);

  /** Replaced whole. It is nearly always empty, and then needs no hash of a group. */
  private volatile Map<PolicyGroup, String> closed = Map.of();

  /**
   * One run of a policy on an object in a round. Compared by identity, since a later pass reuses
   * the same objects.
   */
  static final class Turn {
    private final ScopedPolicy<?> source;
    private final Value atStart;
    private final Value object;
    private final int round;

    Turn(ScopedPolicy<?> source, Value atStart, Value object, int round) {
      this.source = source;
      this.atStart = atStart;
      this.object = object;
      this.round = round;
    }

    /** Another turn of the same policy on the same object. */
    Turn inRound(int other) {
      return new Turn(source, atStart, object, other);
    }

    int round() {
      return round;
    }

    ScopedPolicy<?> source() {
      return source;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(@Nullable Object other) {
      return other instanceof Turn turn
          && turn.source == source
          && turn.atStart == atStart
          && turn.object == object
          && turn.round == round;
    }

    @Override
    public int hashCode() {
      return 31 * System.identityHashCode(source) + round;
    }
  }

  /**
   * Ends a group's work: what it has not finished is unavailable for this cause, and a result that
   * comes late is dropped. So the mutators after it keep the object that they were given.
   */
  public synchronized void close(PolicyGroup group, String cause) {
    Map<PolicyGroup, String> more = new HashMap<>(closed);
    more.putIfAbsent(group, cause);
    closed = Map.copyOf(more);
  }

  @Nullable String whyClosed(PolicyGroup group) {
    return closed.get(group);
  }

  @Nullable Object get(Turn turn) {
    return results.get(turn);
  }

  void remove(Turn turn) {
    results.remove(turn);
  }

  /** Of two passes that overlap, the first to finish a turn counts. */
  synchronized void put(Turn turn, PolicyGroup group, Object result) {
    if (whyClosed(group) == null) {
      results.putIfAbsent(turn, result);
    }
  }
}
