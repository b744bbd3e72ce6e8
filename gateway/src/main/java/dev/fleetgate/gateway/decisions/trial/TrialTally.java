package dev.fleetgate.gateway.decisions.trial;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.fleetgate.policies.model.value.MapValue;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** What this replica has found in one trial and not yet reported. Safe on any thread. */
public final class TrialTally {
  /**
   * The evidence since the last call.
   *
   * @param lag how long ago the requests were answered that are still to be compared
   */
  public record Taken(TrialEvidence evidence, Duration lag) {}

  private final Set<String> matched = ConcurrentHashMap.newKeySet();
  private final Multiset<TrialCount> examples = EnumMultiset.create(TrialCount.class);
  private TrialEvidence evidence = new TrialEvidence();
  private int waiting;
  private long comparedUntil;

  synchronized void queued(long now) {
    if (waiting++ == 0) {
      comparedUntil = now;
    }
  }

  synchronized void compared(long queuedAt) {
    waiting--;
    comparedUntil = queuedAt;
  }

  synchronized void dropped() {
    waiting--;
    evidence.add(TrialCount.DROPPED, 1);
  }

  synchronized void count(TrialCount type) {
    evidence.add(type, 1);
  }

  /** Redacting an example can cost a second evaluation, so each report has only a few. */
  void count(TrialCount type, Supplier<MapValue> example) {
    MapValue made = wantsExample(type) ? example.get() : null;
    synchronized (this) {
      evidence.add(type, 1);
      if (made != null) {
        evidence.addExample(type, made);
      }
    }
  }

  private synchronized boolean wantsExample(TrialCount type) {
    return examples.add(type, 1) < TrialEvidence.EXAMPLES_PER_COUNT;
  }

  boolean hasMatched(String policy) {
    return matched.contains(policy);
  }

  void matched(String policy) {
    matched.add(policy);
  }

  synchronized void ran(String policy, boolean undetermined) {
    boolean seen = matched.contains(policy);
    evidence.addPolicy(policy, seen, seen && !undetermined ? 1 : 0, undetermined ? 1 : 0);
  }

  /** Whether it holds something that could halt a rollout. */
  public synchronized boolean hasObjections() {
    return evidence.count(TrialCount.NEW_DENIALS) + evidence.count(TrialCount.ERRORS) > 0;
  }

  public synchronized Taken take() {
    Taken taken =
        new Taken(evidence, Duration.ofNanos(waiting == 0 ? 0 : System.nanoTime() - comparedUntil));
    evidence = new TrialEvidence();
    examples.clear();
    return taken;
  }
}
