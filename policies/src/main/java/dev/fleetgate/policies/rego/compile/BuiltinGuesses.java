package dev.fleetgate.policies.rego.compile;

import dev.fleetgate.policies.foresight.Guess;
import dev.fleetgate.policies.foresight.Guess.Kind;
import dev.fleetgate.policies.foresight.Logic;
import dev.fleetgate.policies.foresight.Premise;
import dev.fleetgate.policies.value.NullValue;
import dev.fleetgate.policies.value.StringValue;
import dev.fleetgate.policies.value.Value;
import java.util.List;

/** What references and built-in functions make of guesses. */
final class BuiltinGuesses {
  private BuiltinGuesses() {}

  /** {@code owner[key]}. */
  static Guess step(Guess owner, Guess key, Premise premise) {
    if (owner.kind() == Kind.MISSING
        || owner.isNull()
        || (owner.isCollection() && owner.value().items().isEmpty())) {
      return Guess.MISSING.after(owner);
    } else if (owner.kind() == Kind.SET && key.isScalar()) {
      Guess found = Logic.contains(owner, key);
      return (found.is(true) ? key : Guess.MISSING).after(found);
    } else if (owner.isCollection()) {
      return owner.anyItem().after(key.used());
    }
    return key.value() instanceof StringValue name
        ? premise.member(owner, name.value()).after(key)
        : Guess.from(List.of(owner, key));
  }

  static Guess apply(String function, List<Guess> all, Premise premise) {
    return switch (function) {
      case "equal" -> Logic.equal(all.get(0), all.get(1));
      case "neq" -> Logic.not(Logic.equal(all.get(0), all.get(1)));
      case "gt" -> Logic.greater(all.get(0), all.get(1));
      case "internal.member_2" -> Logic.contains(all.get(1), all.get(0));
      case "count" -> Logic.size(all.get(0));
      case "is_null" -> Logic.equal(all.get(0), Guess.constant(NullValue.NULL));
      case "is_object" -> all.get(0).isNull() ? Guess.FALSE.after(all) : Guess.from(all);
      case "object.get" -> get(all.get(0), all.get(1), all.get(2), premise);
      // A message may quote the user.
      case "sprintf", "concat" -> Foreseer.holding(all);
      default -> Guess.from(all);
    };
  }

  private static Guess get(Guess owner, Guess key, Guess fallback, Premise premise) {
    if (owner.isNull()) {
      return Guess.MISSING.after(owner);
    }
    if (key.kind() != Kind.LIST && !(key.value() instanceof StringValue)) {
      return Guess.from(List.of(owner, key, fallback));
    }
    Guess value = owner.after(key);
    for (Value name : key.kind() == Kind.LIST ? key.value().items() : List.of(key.value())) {
      value = step(value, Guess.constant(name), premise);
    }
    return switch (value.kind()) {
      case MISSING -> fallback.after(value);
      case UNKNOWN, USER, ONE_OF -> Foreseer.holding(List.of(value, fallback));
      default -> value;
    };
  }
}
