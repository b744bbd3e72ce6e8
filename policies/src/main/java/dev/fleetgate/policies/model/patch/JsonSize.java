package dev.fleetgate.policies.model.patch;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;

/**
 * Measures values as compact JSON. A value that shares subtrees can be far larger than the memory
 * it takes, so a measurement stops at a ceiling.
 */
public final class JsonSize {
  /** The API server's limit on a request body. */
  public static final long LIMIT = 3 * 1024 * 1024;

  private static final int MAX_ESCAPE_BYTES = 6;
  private static final int MAX_NUMBER_BYTES = 24;

  private final boolean exact;
  private final long ceiling;
  private final Steps steps;
  private long bytes;
  private boolean tooDeep;

  private JsonSize(boolean exact, long ceiling, Steps steps) {
    this.exact = exact;
    this.ceiling = ceiling;
    this.steps = steps;
  }

  /** The length in bytes, or some number above the ceiling. */
  public static long of(Value value, long ceiling, Steps steps) throws PatchException {
    return new JsonSize(true, ceiling, steps).measure(value);
  }

  /** An object that came in above the limit may still be changed, as long as it does not grow. */
  public static void checkGrowth(Value before, Value after, Steps steps) throws PatchException {
    // The estimate reads no text, and is enough for all but the largest objects.
    if (JsonEquality.identical(before, after)
        || new JsonSize(false, LIMIT, steps).measure(after) <= LIMIT) {
      return;
    }
    if (of(after, LIMIT, steps) > LIMIT) {
      long was = of(before, Long.MAX_VALUE, steps);
      if (of(after, was, steps) > was) {
        throw new PatchException("the object would be larger than " + LIMIT + " bytes");
      }
    }
  }

  static PatchException tooDeep() {
    return new PatchException("the object would nest deeper than " + Json.MAX_DEPTH + " levels");
  }

  /** Charges the steps for serializing a value. */
  static void charge(Value value, Steps steps) {
    new JsonSize(true, Long.MAX_VALUE, steps).add(value, 0);
  }

  private long measure(Value value) throws PatchException {
    add(value, 0);
    if (tooDeep) {
      throw tooDeep();
    }
    return bytes;
  }

  private void add(Value value, int depth) {
    steps.take(1);
    if (value instanceof StringValue string) {
      addText(string.value());
    } else if (!(value instanceof MapValue || value instanceof ListValue)) {
      bytes += exact ? scalarWidth(value) : MAX_NUMBER_BYTES;
    } else if (depth == Json.MAX_DEPTH) {
      tooDeep = true;
    } else if (value instanceof MapValue map) {
      bytes += Math.max(2, 1 + 2L * map.size());
      for (int i = 0; i < map.size() && isWithinLimits(); i++) {
        addText(map.keyAt(i));
        add(map.valueAt(i), depth + 1);
      }
    } else if (value instanceof ListValue list) {
      bytes += Math.max(2, 1L + list.size());
      for (int i = 0; i < list.size() && isWithinLimits(); i++) {
        add(list.get(i), depth + 1);
      }
    }
  }

  private boolean isWithinLimits() {
    return bytes <= ceiling && !tooDeep;
  }

  private void addText(String text) {
    bytes += 2;
    if (!exact) {
      bytes += (long) MAX_ESCAPE_BYTES * text.length();
      return;
    }
    steps.take(1 + text.length() / 10);
    for (int i = 0; i < text.length(); i++) {
      bytes += width(text.charAt(i));
    }
  }

  private int scalarWidth(Value value) {
    if (value instanceof DoubleValue number) {
      steps.take(5);
      return Double.toString(number.value()).length();
    }
    if (value instanceof IntValue number) {
      return Long.toString(number.value()).length();
    }
    return value == BoolValue.FALSE ? "false".length() : "true".length();
  }

  private static int width(char character) {
    return switch (character) {
      case '"', '\\', '\b', '\f', '\n', '\r', '\t' -> 2;
      default -> {
        if (character < 0x80) {
          yield character < ' ' ? MAX_ESCAPE_BYTES : 1;
        }
        yield character < 0x800 || Character.isSurrogate(character) ? 2 : 3;
      }
    };
  }
}
