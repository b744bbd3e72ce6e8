package dev.fleetgate.policies.language.rego.value;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The budget of one evaluation, on one thread. Pay before doing the work. The same policy and input
 * always cost the same. Any method may throw {@link BudgetExceeded}, and {@link Steps.Exhausted}
 * when the thread may not go on.
 */
public final class RegoMeter implements ResourceMeter {
  /** In steps of some tens of nanoseconds. */
  public static final long WORK = 50_000_000;

  /** In bytes made, whether or not they are still in use. */
  public static final long MEMORY = 64L << 20;

  /** How deep a value may be that is compared, printed or otherwise walked. */
  public static final int VALUE_DEPTH = 512;

  private static final int CHARACTERS_PER_STEP = 16;
  private static final int HEADER_BYTES = 32;
  private static final int ITEM_BYTES = 8;

  /** What has been used of the limits. */
  public record Cost(long work, long memory) {}

  private final Steps steps;
  private final long allowed;
  private long work;
  private long memory = MEMORY;
  private @Nullable IdentityHashMap<MapValue, Members> sortedMaps;
  private @Nullable Map<Object, Object> memo;

  public RegoMeter(Steps steps) {
    this(steps, WORK);
  }

  /** With less than the whole budget of work. */
  public RegoMeter(Steps steps, long allowed) {
    this.steps = steps;
    this.allowed = allowed;
    this.work = allowed;
  }

  /** Pays for time: one step is a node evaluated or an item visited. */
  @Override
  public void work(long amount) {
    spend(amount);
    steps.take(amount);
  }

  /** Also charges the budget, but not the thread, for work that was done ahead. */
  public void work(long amount, long saved) {
    spend(amount + saved);
    steps.take(amount);
  }

  /** Charges the budget, but not the thread. */
  public void spend(long amount) {
    if (amount > work) {
      throw new BudgetExceeded("more than " + allowed + " steps of work");
    }
    work -= amount;
  }

  /** An equal, unused budget on the same thread, for work whose {@link #cost} is its own. */
  public RegoMeter newBudget() {
    return new RegoMeter(steps, allowed);
  }

  public Cost cost() {
    return new Cost(workDone(), MEMORY - memory);
  }

  /** Charges the limits for work that is already done. */
  public void pay(Cost cost) {
    spend(cost.work);
    occupy(cost.memory);
  }

  @Override
  public void scan(long characters) {
    work(1 + characters / CHARACTERS_PER_STEP);
  }

  @Override
  public void allocate(long bytes) {
    occupy(bytes);
    scan(bytes);
  }

  private void occupy(long bytes) {
    if (bytes > memory) {
      throw new BudgetExceeded("more than " + (MEMORY >> 20) + " MiB of memory");
    }
    memory -= bytes;
  }

  @Override
  public void allocateItems(long count) {
    allocate(HEADER_BYTES + Math.min(count, MEMORY) * ITEM_BYTES);
  }

  @Override
  public void allocateText(long characters) {
    allocate(HEADER_BYTES + Math.min(characters, MEMORY));
  }

  @Override
  public void descend(int depth) {
    if (depth > VALUE_DEPTH) {
      throw new BudgetExceeded("a value is nested deeper than " + VALUE_DEPTH + " levels");
    }
    work(1);
  }

  /** Computes a value once per evaluation and key. The factory must not call this again. */
  public <T> T once(Object key, Class<T> type, Supplier<T> factory) {
    if (memo == null) {
      memo = new HashMap<>();
    }
    return type.cast(memo.computeIfAbsent(key, absent -> factory.get()));
  }

  /** For work that a cache saves, and that must therefore not count against the budget. */
  public Steps steps() {
    return steps;
  }

  public long workDone() {
    return allowed - work;
  }

  /** The large maps that this evaluation has sorted, so that an inner loop sorts only once. */
  IdentityHashMap<MapValue, Members> sortedMaps() {
    if (sortedMaps == null) {
      sortedMaps = new IdentityHashMap<>();
    }
    return sortedMaps;
  }
}
