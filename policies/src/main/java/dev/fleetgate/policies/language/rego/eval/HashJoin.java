package dev.fleetgate.policies.language.rego.eval;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.ExtensionValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.model.value.WithheldException;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The external document, less the parts that cannot satisfy the equalities which follow a scan of
 * it. The body then runs unchanged on what is left, so keeping too much is harmless.
 */
public final class HashJoin implements RegoNode {
  /**
   * The side of the equalities that depends on the document alone.
   *
   * @param steps the scan's path, where an empty step takes every member
   * @param keys finds the document in slot 0 of a frame of its own
   */
  public record Build(List<Optional<String>> steps, JoinKeys keys, int frameSize) {}

  /** Put into its slot before the clause starts, which may reach the scan many times or never. */
  public static final Value PENDING = new ExtensionValue() {};

  /** The keys of two equalities are a cross product, which the body itself may never go through. */
  private static final long MAX_PROBE_WORK = RegoMeter.WORK / 50;

  private final int slot;
  private final RegoNode document;
  private final Build build;
  private final JoinKeys probe;

  /** The probe is the other side, and runs in the body's frame. */
  public HashJoin(int slot, RegoNode document, Build build, JoinKeys probe) {
    this.slot = slot;
    this.document = document;
    this.build = build;
    this.probe = probe;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Value evaluate(RegoFrame frame) {
    if (frame.slots[slot] == PENDING) {
      frame.slots[slot] = requireNonNullElse(narrow(frame), EvalContext.UNDEFINED);
    }
    return EvalContext.defined(frame.slots[slot]);
  }

  private @Nullable Value narrow(RegoFrame frame) {
    Value whole = frame.value(document);
    if (whole == null) {
      return null;
    }
    JoinIndex index = indexOf(whole, frame);
    if (index.hashes().length == 0) {
      return null;
    }
    int[] wanted = wanted(frame);
    return wanted == null ? whole : index.matching(wanted, frame.meter.steps());
  }

  /** Null if finding them fails. The body itself will meet that failure, if it gets that far. */
  private int @Nullable [] wanted(RegoFrame frame) {
    RegoMeter meter = new RegoMeter(frame.meter.steps(), MAX_PROBE_WORK);
    int[] hashes;
    try {
      hashes = probe.hashes(new RegoFrame(frame.slots, meter, frame.context), true);
    } catch (Conflict | WithheldException | BudgetExceeded failure) {
      hashes = null;
    }
    frame.meter.pay(meter.cost());
    return hashes;
  }

  @SuppressWarnings("ReferenceEquality")
  private JoinIndex indexOf(Value whole, RegoFrame frame) {
    Map<HashJoin, JoinIndex> indexes = frame.context.caches.apply(RegoCache.EXTERNAL).indexes;
    JoinIndex known = indexes.get(this);
    if (known != null && known.source() == whole) {
      return known;
    }
    JoinIndex index = new JoinIndexer(build, frame).index(whole, known);
    indexes.put(this, index);
    return index;
  }
}
