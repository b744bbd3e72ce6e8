package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.support.crypto.Malformed;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects the definitions of the families. A body may throw {@link Undefined} or {@link
 * Malformed}.
 */
final class BuiltinTable {
  private final Map<String, Builtin> functions = new HashMap<>();

  interface Body {
    @Nullable Value apply(Value[] arguments, RegoMeter meter);
  }

  interface ImpureBody {
    @Nullable Value apply(Value[] arguments, RegoMeter meter, FactReader facts);
  }

  interface Unary {
    @Nullable Value apply(Value argument, RegoMeter meter);
  }

  interface Binary {
    @Nullable Value apply(Value first, Value second, RegoMeter meter);
  }

  interface Ternary {
    @Nullable Value apply(Value first, Value second, Value third, RegoMeter meter);
  }

  void add(String name, Unary body) {
    put(name, new OfOne(body));
  }

  void add(String name, Binary body) {
    put(name, new OfTwo(body));
  }

  void add(String name, Ternary body) {
    add(name, 3, (all, meter) -> body.apply(all[0], all[1], all[2], meter));
  }

  void add(String name, int arity, Body body) {
    put(name, new Plain(arity, body));
  }

  /** A function that reads the clock or a fact; see {@link Builtin#isPure}. */
  void addImpure(String name, int arity, ImpureBody body) {
    put(name, new Impure(arity, body));
  }

  /** A function that says whether the reader accepts its argument. */
  void addTest(String name, BiConsumer<Value, RegoMeter> reader) {
    add(
        name,
        (argument, meter) -> {
          try {
            reader.accept(argument, meter);
            return BoolValue.TRUE;
          } catch (Undefined refused) {
            return BoolValue.FALSE;
          }
        });
  }

  void put(String name, Builtin function) {
    if (functions.put(name, function) != null) {
      throw new IllegalStateException(name + " is defined twice");
    }
  }

  Map<String, Builtin> functions() {
    return Map.copyOf(functions);
  }

  private record Impure(int arity, ImpureBody body) implements Builtin {
    @Override
    public boolean isPure() {
      return false;
    }

    @Override
    public Value call(Value[] arguments, RegoMeter meter) {
      throw new IllegalStateException("a function that is not pure needs an evaluation");
    }

    @Override
    public @Nullable Value call(Value[] arguments, RegoMeter meter, FactReader facts) {
      return new Plain(arity, (all, same) -> body.apply(all, same, facts)).call(arguments, meter);
    }
  }

  private record OfOne(Unary body) implements Builtin {
    @Override
    public int arity() {
      return 1;
    }

    @Override
    public @Nullable Value call(Value[] arguments, RegoMeter meter) {
      return call(arguments[0], meter);
    }

    @Override
    public @Nullable Value call(Value argument, RegoMeter meter) {
      meter.work(1);
      try {
        return body.apply(argument, meter);
      } catch (Undefined | Malformed error) {
        meter.work(Undefined.STEPS);
        return null;
      }
    }
  }

  private record OfTwo(Binary body) implements Builtin {
    @Override
    public int arity() {
      return 2;
    }

    @Override
    public @Nullable Value call(Value[] arguments, RegoMeter meter) {
      return call(arguments[0], arguments[1], meter);
    }

    @Override
    public @Nullable Value call(Value first, Value second, RegoMeter meter) {
      meter.work(1);
      try {
        return body.apply(first, second, meter);
      } catch (Undefined | Malformed error) {
        meter.work(Undefined.STEPS);
        return null;
      }
    }
  }

  record Plain(int arity, Body body) implements Builtin {
    @Override
    public @Nullable Value call(Value[] arguments, RegoMeter meter) {
      meter.work(1);
      try {
        return body.apply(arguments, meter);
      } catch (Undefined | Malformed error) {
        meter.work(Undefined.STEPS);
        return null;
      }
    }
  }
}
