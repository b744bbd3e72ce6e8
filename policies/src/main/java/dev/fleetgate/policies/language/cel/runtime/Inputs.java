package dev.fleetgate.policies.language.cel.runtime;

import dev.fleetgate.policies.language.Exported;
import dev.fleetgate.policies.model.value.ReadLog;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.MissingFact;
import org.jspecify.annotations.Nullable;

/**
 * All that expressions read. A method is called each time that an expression needs the value, and
 * may throw an {@code Interruption}.
 */
@Exported
@FunctionalInterface
public interface Inputs {
  /** For calls that are made before there is a request. */
  Inputs NONE =
      name -> {
        throw new MissingFact(name + " is not at hand");
      };

  /** JSON null for what does not exist. Java's null makes it an error to read the variable. */
  @Nullable Value variable(String name);

  /** For library functions. Null if the fact's source says that there is none. */
  default @Nullable Value fact(FactKey key) {
    throw new MissingFact(key.describe() + " is not at hand");
  }

  /** The same inputs, with what is read of the variables noted in the log. */
  default Inputs watchedBy(ReadLog log) {
    Inputs plain = this;
    return new Inputs() {
      @Override
      public @Nullable Value variable(String name) {
        Value value = plain.variable(name);
        return value == null ? null : log.watch(name, value);
      }

      @Override
      public @Nullable Value fact(FactKey key) {
        return plain.fact(key);
      }
    };
  }
}
