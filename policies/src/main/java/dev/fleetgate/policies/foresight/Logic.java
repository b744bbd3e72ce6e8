package dev.fleetgate.policies.foresight;

import dev.fleetgate.policies.foresight.Guess.Kind;
import dev.fleetgate.policies.value.BoolValue;
import dev.fleetgate.policies.value.IntValue;
import dev.fleetgate.policies.value.StringValue;
import dev.fleetgate.policies.value.Value;
import java.util.List;
import java.util.stream.Stream;

/** The operators by which policies tell operations apart. */
public final class Logic {
  private Logic() {}

  public static Guess not(Guess operand) {
    return operand.is(true) || operand.is(false)
        ? Guess.truth(operand.is(false)).after(operand)
        : Guess.from(List.of(operand));
  }

  /** One false operand decides, whatever the others need. */
  public static Guess all(List<Guess> operands) {
    List<Guess> refuting = operands.stream().filter(operand -> operand.is(false)).toList();
    if (!refuting.isEmpty()) {
      return Guess.FALSE.after(refuting);
    }
    return operands.stream().allMatch(operand -> operand.is(true))
        ? Guess.TRUE.after(operands)
        : Guess.from(operands);
  }

  public static Guess any(List<Guess> operands) {
    return not(all(operands.stream().map(Logic::not).toList()));
  }

  public static Guess equal(Guess left, Guess right) {
    Guess marks = Guess.from(List.of(left, right)).after(naming(left, right), naming(right, left));
    if (left.isScalar() && right.isScalar()) {
      // Numbers of different types can be equal.
      boolean same = left.value().equals(right.value());
      return same || isExact(left.value(), right.value()) ? Guess.truth(same).after(marks) : marks;
    }
    return differs(left, right) || differs(right, left) ? Guess.FALSE.after(marks) : marks;
  }

  public static Guess contains(Guess collection, Guess item) {
    if (!collection.isCollection()) {
      return Guess.from(List.of(collection, item));
    }
    List<Value> items = collection.value().items();
    Guess some = equal(collection.anyItem(), item);
    return item.isScalar() || items.isEmpty()
        ? Guess.truth(items.contains(item.value())).after(some)
        : some;
  }

  public static Guess size(Guess collection) {
    // A set may list a string twice.
    return collection.isCollection() && collection.value().items().isEmpty()
        ? Guess.constant(new IntValue(0)).after(collection)
        : Guess.from(List.of(collection));
  }

  public static Guess greater(Guess left, Guess right) {
    return left.value() instanceof IntValue first && right.value() instanceof IntValue second
        ? Guess.truth(first.value() > second.value()).after(left, right)
        : Guess.from(List.of(left, right));
  }

  private static boolean isExact(Value left, Value right) {
    return (left instanceof IntValue && right instanceof IntValue)
        || Stream.of(left, right)
            .anyMatch(
                value ->
                    value.isNull() || value instanceof StringValue || value instanceof BoolValue);
  }

  private static boolean differs(Guess scalar, Guess other) {
    return scalar.isScalar()
        && (other.kind() == Kind.OBJECT
            || (other.kind() == Kind.ONE_OF && !other.value().items().contains(scalar.value())));
  }

  private static Guess naming(Guess operation, Guess other) {
    boolean named =
        operation.kind() == Kind.OPERATION
            && (other.value().equals(operation.value())
                || other.value().items().contains(operation.value()));
    return named ? Guess.of(Kind.UNKNOWN, Mark.NAMED) : Guess.UNKNOWN;
  }
}
