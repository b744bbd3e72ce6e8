package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.model.value.WithheldException;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes one {@link JoinIndex}, from as much of an earlier one as still holds. */
final class JoinIndexer {
  private static final int[] ANY = {JoinKeys.ANY};

  /** A costlier leaf is always kept, so that it cannot use up the work of the whole index. */
  private static final long MAX_LEAF_WORK = 50_000;

  private final HashJoin.Build build;
  private final RegoFrame caller;
  private final String[] path;

  /** It includes what is reused, so that the outcome does not depend on earlier requests. */
  private long work;

  JoinIndexer(HashJoin.Build build, RegoFrame caller) {
    this.build = build;
    this.caller = caller;
    this.path = new String[build.steps().size()];
  }

  /** Once the keys have cost as much as one evaluation may, the other parts are always kept. */
  JoinIndex index(Value document, @Nullable JoinIndex earlier) {
    return index(document, earlier, 0);
  }

  @SuppressWarnings("ReferenceEquality") // A cache keeps an object until the cluster changes it.
  private JoinIndex index(Value value, @Nullable JoinIndex earlier, int depth) {
    if (work >= RegoMeter.WORK) {
      // With so much work, no later index reuses it.
      return new JoinIndex.Leaf(value, ANY, RegoMeter.WORK + 1);
    }
    if (earlier != null && earlier.source() == value && work + earlier.work() <= RegoMeter.WORK) {
      return counted(earlier);
    }
    try {
      return depth < path.length && value instanceof MapValue map
          ? branch(map, earlier instanceof JoinIndex.Branch known ? known : null, depth)
          : counted(leaf(value, depth));
    } catch (WithheldException unreadable) {
      return new JoinIndex.Leaf(value, ANY, 0);
    }
  }

  private JoinIndex branch(MapValue map, JoinIndex.@Nullable Branch earlier, int depth) {
    Optional<String> step = build.steps().get(depth);
    List<String> visited =
        step.isEmpty() ? map.keys() : step.filter(key -> map.get(key) != null).stream().toList();
    caller.meter.steps().take(2L * visited.size());
    String[] keys = visited.toArray(String[]::new);
    JoinIndex[] children = new JoinIndex[keys.length];
    for (int i = 0; i < keys.length; i++) {
      path[depth] = keys[i];
      Value member = step.isEmpty() ? map.valueAt(i) : map.at(keys[i]);
      children[i] = index(member, earlier == null ? null : earlier.child(keys[i]), depth + 1);
    }
    return new JoinIndex.Branch(map, keys, children, caller.meter.steps());
  }

  /** Runs the scan over a document that holds this value alone. */
  private JoinIndex leaf(Value value, int depth) {
    Value document = value;
    for (int i = depth - 1; i >= 0; i--) {
      document = MapValue.builder().put(path[i], document).build();
    }
    Value[] slots = new Value[build.frameSize()];
    slots[0] = document;
    RegoMeter meter = new RegoMeter(caller.meter.steps(), MAX_LEAF_WORK);
    int[] hashes;
    try {
      meter.work(10L + depth + slots.length / 16);
      RegoFrame frame = new RegoFrame(slots, meter, new EvalContext(caller.context, meter));
      hashes = build.keys().hashes(frame, false);
    } catch (Conflict | BudgetExceeded failure) {
      // The body itself will meet it, if it gets that far.
      hashes = ANY;
    }
    return new JoinIndex.Leaf(value, hashes, meter.workDone());
  }

  private JoinIndex counted(JoinIndex index) {
    work += index.work();
    return index;
  }
}
