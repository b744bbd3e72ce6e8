package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.model.kubernetes.ImageDefaults;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.IdentityHashMap;

/**
 * The budget and the surroundings of the expressions of one evaluation, on one thread. Pay before
 * doing the work. Any method may throw a {@link JmesPathException} at a limit, and {@link
 * Steps.Exhausted} when the thread may not go on.
 */
public final class JmesPathContext implements ResourceMeter {
  /** In steps of some tens of nanoseconds. */
  public static final long WORK = 50_000_000;

  /** In bytes that are made, and may still be in use. */
  public static final long MEMORY = 64L << 20;

  /** How deep a value may be that is compared, printed or otherwise walked. */
  public static final int VALUE_DEPTH = 512;

  private static final int CHARACTERS_PER_STEP = 16;
  private static final int HEADER_BYTES = 32;
  private static final int ITEM_BYTES = 8;
  private static final int MAX_SORTED_LISTS = 16;

  private final Steps steps;
  private final FactReader facts;
  private final ImageDefaults images;

  private long work = WORK;
  private long memory = MEMORY;
  private int randomCalls;
  private final IdentityHashMap<Value, Value> sortedLists = new IdentityHashMap<>(0);

  public JmesPathContext(Steps steps, FactReader facts) {
    this(steps, facts, ImageDefaults.STANDARD);
  }

  public JmesPathContext(Steps steps, FactReader facts, ImageDefaults images) {
    this.steps = steps;
    this.facts = facts;
    this.images = images;
  }

  @Override
  public void work(long amount) {
    if (amount > work) {
      throw JmesPathException.limit("it takes more than " + WORK + " steps of work");
    }
    work -= amount;
    steps.take(amount);
  }

  @Override
  public void scan(long characters) {
    work(1 + characters / CHARACTERS_PER_STEP);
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
  public void allocate(long bytes) {
    if (bytes > memory) {
      throw JmesPathException.limit("it takes more than " + (MEMORY >> 20) + " MiB of memory");
    }
    memory -= bytes;
    scan(bytes);
  }

  @Override
  public void descend(int depth) {
    if (depth > VALUE_DEPTH) {
      throw JmesPathException.limit("a value is nested deeper than " + VALUE_DEPTH + " levels");
    }
    work(1);
  }

  public ImageDefaults images() {
    return images;
  }

  void noteSorted(Value list, Value sorted) {
    if (sortedLists.size() < MAX_SORTED_LISTS) {
      sortedLists.put(list, sorted);
    }
  }

  /**
   * The document as Kyverno's {@code sort_by} leaves it, which sorts the very list that it is
   * given.
   */
  public Value withSortedLists(Value document) {
    if (sortedLists.isEmpty()) {
      return document;
    }
    steps.take(2);
    Value result = sortedLists.getOrDefault(document, document);
    if (result instanceof ListValue list) {
      return ListValue.from(list.items(), this::withSortedLists);
    }
    if (result instanceof MapValue map) {
      MapValue.Builder members = MapValue.builder();
      map.forEach((key, member) -> members.put(key, withSortedLists(member)));
      return members.build();
    }
    return result;
  }

  long memoryLeft() {
    return memory;
  }

  /** Gives back what an expression made, if no more than so many bytes of it can be in use. */
  void release(long memoryLeftBefore, long kept) {
    memory = Math.max(memory, memoryLeftBefore - kept);
  }

  Steps steps() {
    return steps;
  }

  Instant now() {
    return facts.now();
  }

  /** Differs for each call, and is the same when the evaluation is repeated. */
  String nextRandomSeed() {
    return facts.randomSeed() + "\n" + randomCalls++;
  }
}
