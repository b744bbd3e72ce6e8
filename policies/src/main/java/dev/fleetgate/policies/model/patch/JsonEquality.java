package dev.fleetgate.policies.model.patch;

import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import org.jspecify.annotations.Nullable;

/** Equality as JSON sees it: {@code 1} and {@code 1.0} are one number. */
public final class JsonEquality {
  private JsonEquality() {}

  public static boolean same(Value left, Value right, Steps steps) {
    steps.take(1);
    if (identical(left, right)) {
      return true;
    }
    if (left instanceof MapValue first && right instanceof MapValue second) {
      return first.size() == second.size() && sameMembers(first, second, steps);
    }
    if (left instanceof ListValue first && right instanceof ListValue second) {
      return first.size() == second.size() && sameItems(first, second, steps);
    }
    steps.take(Math.min(left.text().length(), right.text().length()) / 100);
    return canonical(left).equals(canonical(right));
  }

  /** Whether a subtree is shared, so that it need not be compared. */
  @SuppressWarnings("ReferenceEquality")
  public static boolean identical(@Nullable Value left, @Nullable Value right) {
    return left == right;
  }

  /** A whole double as an integer, and anything else as it is. */
  public static Value canonical(Value value) {
    if (value instanceof DoubleValue number && number.value() < 0x1p63) {
      long whole = (long) number.value();
      return (double) whole == number.value() ? new IntValue(whole) : value;
    }
    return value;
  }

  private static boolean sameMembers(MapValue left, MapValue right, Steps steps) {
    for (int i = 0; i < left.size(); i++) {
      steps.take(1 + left.keyAt(i).length() / 100);
      Value other = right.get(left.keyAt(i));
      if (other == null || !same(left.valueAt(i), other, steps)) {
        return false;
      }
    }
    return true;
  }

  private static boolean sameItems(ListValue left, ListValue right, Steps steps) {
    for (int i = 0; i < left.size(); i++) {
      if (!same(left.get(i), right.get(i), steps)) {
        return false;
      }
    }
    return true;
  }
}
