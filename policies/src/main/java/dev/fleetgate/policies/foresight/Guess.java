package dev.fleetgate.policies.foresight;

import com.google.common.collect.Sets;
import dev.fleetgate.policies.value.BoolValue;
import dev.fleetgate.policies.value.ListValue;
import dev.fleetgate.policies.value.NullValue;
import dev.fleetgate.policies.value.StringValue;
import dev.fleetgate.policies.value.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What is known of a value. One that has a need is always {@link Kind#UNKNOWN}. */
public record Guess(Kind kind, Value value, Set<Mark> marks) {
  public static final Guess UNKNOWN = of(Kind.UNKNOWN);
  public static final Guess MISSING = of(Kind.MISSING);
  public static final Guess TRUE = constant(BoolValue.TRUE);
  public static final Guess FALSE = constant(BoolValue.FALSE);

  public enum Kind {
    /** The scalar in {@code value}. */
    CONSTANT,
    /** Likewise, and it is the request's operation. */
    OPERATION,
    /** A list of the strings in {@code value}. */
    LIST,
    SET,
    /** Any of the strings in {@code value}. */
    ONE_OF,
    /** Rego's {@code input}. */
    INPUT,
    REQUEST,
    /** An object that is not null. */
    OBJECT,
    /** It tells of the user. That makes no difference until it is {@link #used}. */
    USER,
    /** Undefined in Rego; an empty optional in CEL. */
    MISSING,
    UNKNOWN
  }

  public Guess {
    marks = Sets.immutableEnumSet(marks);
    if (marks.stream().anyMatch(Mark::isNeed)) {
      kind = Kind.UNKNOWN;
      value = NullValue.NULL;
    }
  }

  public static Guess of(Kind kind, Mark... marks) {
    return new Guess(kind, NullValue.NULL, Set.of(marks));
  }

  public static Guess constant(Value scalar) {
    return new Guess(Kind.CONSTANT, scalar, Set.of());
  }

  public static Guess truth(boolean holds) {
    return holds ? TRUE : FALSE;
  }

  /** A {@link Kind#LIST} or {@link Kind#SET} if all the items are constant strings. */
  public static Optional<Guess> strings(Kind kind, List<Guess> items) {
    return items.stream()
            .allMatch(item -> item.kind == Kind.CONSTANT && item.value instanceof StringValue)
        ? Optional.of(
            new Guess(kind, ListValue.copyOf(items.stream().map(Guess::value).toList()), Set.of())
                .after(items))
        : Optional.empty();
  }

  /** The result of computing who knows what from these. */
  public static Guess from(List<Guess> operands) {
    return UNKNOWN.after(operands.stream().map(Guess::used).toList());
  }

  /** With the marks of these too. */
  public Guess after(List<Guess> sources) {
    Set<Mark> all = new HashSet<>(marks);
    sources.forEach(source -> all.addAll(source.marks));
    return all.size() == marks.size() ? this : new Guess(kind, value, all);
  }

  public Guess after(Guess... sources) {
    return after(List.of(sources));
  }

  /** As it counts when it is handed on whole, so that anything in it may be read. */
  public Guess used() {
    return holdsUser() ? of(Kind.UNKNOWN, Mark.NEEDS_USER).after(this) : this;
  }

  public boolean holdsUser() {
    return kind == Kind.USER || kind == Kind.REQUEST || kind == Kind.INPUT;
  }

  public boolean hasNeed() {
    return marks.stream().anyMatch(Mark::isNeed);
  }

  public boolean isScalar() {
    return kind == Kind.CONSTANT || kind == Kind.OPERATION;
  }

  public boolean isNull() {
    return isScalar() && value.isNull();
  }

  public boolean isCollection() {
    return kind == Kind.LIST || kind == Kind.SET;
  }

  public boolean is(boolean truth) {
    return sameAs(truth(truth));
  }

  /** Whether both say the same of a value, whatever their marks. */
  public boolean sameAs(Guess other) {
    return kind == other.kind && value.equals(other.value);
  }

  /** Any item of this collection. */
  public Guess anyItem() {
    return isCollection() ? new Guess(Kind.ONE_OF, value, marks) : from(List.of(this));
  }
}
