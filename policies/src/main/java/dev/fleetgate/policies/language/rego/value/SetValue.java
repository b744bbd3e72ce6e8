package dev.fleetgate.policies.language.rego.value;

import dev.fleetgate.policies.model.value.ExtensionValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A set, kept sorted. Of equal members, such as 1 and 1.0, it keeps the first it was given. */
public final class SetValue implements ExtensionValue, Members {
  public static final SetValue EMPTY = new SetValue(new Value[0]);

  private final Value[] members;

  private SetValue(Value[] members) {
    this.members = members;
  }

  public static SetValue copyOf(Iterable<Value> members, RegoMeter meter) {
    Builder set = builder(meter);
    members.forEach(set::add);
    return set.build();
  }

  public static Builder builder(RegoMeter meter) {
    return new Builder(meter);
  }

  @Override
  public int size() {
    return members.length;
  }

  @Override
  public Value keyAt(int position) {
    return members[position];
  }

  @Override
  public Value valueAt(int position) {
    return members[position];
  }

  public boolean contains(Value value, RegoMeter meter) {
    return RegoOrdering.search(members, value, meter) >= 0;
  }

  /** The members in order, without a copy. */
  public ListValue toList() {
    return ListValue.of(members);
  }

  public SetValue union(SetValue other, RegoMeter meter) {
    if (size() == 0 || other.size() == 0) {
      return size() == 0 ? other : this;
    }
    meter.allocateItems(size() + other.size());
    Value[] both = Arrays.copyOf(members, size() + other.size());
    System.arraycopy(other.members, 0, both, size(), other.size());
    return of(both, sortDistinct(both, both.length, meter));
  }

  public SetValue intersection(SetValue other, RegoMeter meter) {
    return size() <= other.size() ? filter(other, true, meter) : other.filter(this, true, meter);
  }

  public SetValue difference(SetValue other, RegoMeter meter) {
    return other.size() == 0 ? this : filter(other, false, meter);
  }

  private SetValue filter(SetValue other, boolean present, RegoMeter meter) {
    meter.work(size());
    Value[] kept = new Value[size()];
    int count = 0;
    for (Value member : members) {
      if (other.contains(member, meter) == present) {
        kept[count++] = member;
      }
    }
    meter.allocateItems(count);
    return of(kept, count);
  }

  private static SetValue of(Value[] sorted, int count) {
    return count == 0
        ? EMPTY
        : new SetValue(count == sorted.length ? sorted : Arrays.copyOf(sorted, count));
  }

  /** The sort is stable, and merges runs that are in order in linear time. */
  private static int sortDistinct(Value[] values, int count, RegoMeter meter) {
    if (isAscending(values, count, meter)) {
      return count;
    }
    Arrays.sort(values, 0, count, (left, right) -> RegoOrdering.compare(left, right, meter));
    int distinct = 1;
    for (int i = 1; i < count; i++) {
      if (!RegoOrdering.equal(values[distinct - 1], values[i], meter)) {
        values[distinct++] = values[i];
      }
    }
    return distinct;
  }

  /** Values that come from another set are already sorted. */
  private static boolean isAscending(Value[] values, int count, RegoMeter meter) {
    for (int i = 1; i < count; i++) {
      if (RegoOrdering.compare(values[i - 1], values[i], meter) >= 0) {
        return false;
      }
    }
    return true;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SetValue set && Arrays.equals(members, set.members);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(members);
  }

  @Override
  public String toString() {
    return "set" + Arrays.toString(members);
  }

  /** Collects members, and pays for them. Not to be used after {@link #build}. */
  public static final class Builder {
    /** From this size on, repeats are dropped before more memory is taken. */
    private static final int COMPACT_FROM = 1024;

    private final RegoMeter meter;
    private Value[] values = EMPTY.members;
    private int count;

    private Builder(RegoMeter meter) {
      this.meter = meter;
    }

    public Builder add(Value value) {
      if (count == values.length) {
        grow();
      }
      values[count++] = value;
      return this;
    }

    private void grow() {
      if (count >= COMPACT_FROM) {
        count = sortDistinct(values, count, meter);
      }
      if (2 * count >= values.length) {
        int more = Math.max(4, values.length);
        meter.allocateItems(more);
        values = Arrays.copyOf(values, values.length + more);
      }
    }

    /** For members that were added in ascending order. */
    public SetValue buildOrdered() {
      return of(values, count);
    }

    public SetValue build() {
      return of(values, sortDistinct(values, count, meter));
    }
  }
}
