package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Code whose value one part of the input decides. Templates collect a Pod's containers with
 * identical code, and build the same sets from their parameters for each request; each is computed
 * once. A reused value counts against the limits as a computed one does, so it cannot change a
 * verdict.
 */
public final class Memoized implements RegoNode {
  private static final long MAX_BYTES_KEPT = 64 << 10;

  record Kept(@Nullable Value part, @Nullable Value value, RegoMeter.Cost cost) {}

  private final String digest;
  private final String[] path;
  private final RegoNode code;

  public Memoized(String digest, List<String> path, RegoNode code) {
    this.digest = digest;
    this.path = path.toArray(new String[0]);
    this.code = code;
  }

  public RegoNode code() {
    return code;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Equal values may differ in spelling, and take time.
  public @Nullable Value evaluate(RegoFrame frame) {
    Value part = frame.context.input;
    for (String name : path) {
      if (!(part instanceof MapValue map)) {
        return code.evaluate(frame);
      }
      part = map.get(name);
    }
    Map<String, Kept> cache = frame.context.caches.apply(path[0]).values;
    Kept kept = cache.get(digest);
    if (kept == null || kept.part != part) {
      RegoMeter own = frame.meter.newBudget();
      kept =
          new Kept(part, code.evaluate(new RegoFrame(frame.slots, own, frame.context)), own.cost());
      if (kept.cost.memory() <= MAX_BYTES_KEPT) {
        cache.put(digest, kept);
      }
    }
    frame.meter.pay(kept.cost);
    return kept.value;
  }
}
