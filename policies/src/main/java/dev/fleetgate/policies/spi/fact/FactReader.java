package dev.fleetgate.policies.spi.fact;

import dev.fleetgate.policies.model.value.Value;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What one evaluation knows beyond its request: the facts and the time. For one thread. */
public interface FactReader {
  /**
   * The fact's value, or null if its source says that there is none. A fact that is not at hand, or
   * is unavailable, throws an {@code Interruption}, so a policy never sees missing state as an
   * answer.
   */
  @Nullable Value read(FactKey key);

  /** When the request was first evaluated. A replay or an explanation is given the same time. */
  Instant now();

  /**
   * What random text is derived from. A request gives each policy one of its own, and the same
   * again in a replay; it throws an {@code Interruption} if that is withheld. Outside a request,
   * each call gives a new one.
   */
  default String randomSeed() {
    return RandomSeed.unpredictable().text();
  }

  /** For code that runs outside any request, and so must read no fact. */
  static FactReader onlyTime(Instant now) {
    return new FactReader() {
      @Override
      public Value read(FactKey key) {
        throw new IllegalStateException(key.describe() + " is read outside a request");
      }

      @Override
      public Instant now() {
        return now;
      }
    };
  }
}
