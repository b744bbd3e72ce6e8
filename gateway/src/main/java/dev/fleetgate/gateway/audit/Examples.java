package dev.fleetgate.gateway.audit;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Passes on at most so many violations of each policy. */
public final class Examples implements AuditListener {
  private final long limit;
  private final Consumer<Breach> kept;
  private final Map<PolicyId, Long> seen = new HashMap<>();

  public Examples(long limit, Consumer<Breach> kept) {
    this.limit = limit;
    this.kept = kept;
  }

  @Override
  public void judged(ObjectRef object, List<Breach> breaches) {
    for (Breach breach : breaches) {
      if (breach.isViolation() && seen.merge(breach.policy(), 1L, Long::sum) <= limit) {
        kept.accept(breach);
      }
    }
  }
}
