package dev.fleetgate.policies.foresight;

import java.util.function.Function;

/** Whether a condition holds, for each operation that matters. */
public record Outlook(Guess create, Guess delete, Guess connect) {
  public static Outlook of(Function<Premise, Guess> guess) {
    return new Outlook(
        guess.apply(Premise.CREATE), guess.apply(Premise.DELETE), guess.apply(Premise.CONNECT));
  }

  public Guess on(Premise premise) {
    return switch (premise) {
      case CREATE -> create;
      case DELETE -> delete;
      case CONNECT -> connect;
      case NOTHING -> Guess.UNKNOWN;
    };
  }

  public Outlook negated() {
    return of(premise -> Logic.not(on(premise)));
  }

  /** Whether a stored object has all that it takes to tell. */
  public boolean answerableWhenStored() {
    return !create.used().hasNeed();
  }
}
