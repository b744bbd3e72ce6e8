package dev.fleetgate.policies.language.cel.library;

import static dev.cel.common.types.SimpleType.BOOL;
import static dev.cel.common.types.SimpleType.BYTES;
import static dev.cel.common.types.SimpleType.DOUBLE;
import static dev.cel.common.types.SimpleType.DURATION;
import static dev.cel.common.types.SimpleType.INT;
import static dev.cel.common.types.SimpleType.STRING;
import static dev.cel.common.types.SimpleType.TIMESTAMP;
import static dev.cel.common.types.SimpleType.UINT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import com.google.common.primitives.Longs;
import dev.cel.common.types.CelType;
import dev.fleetgate.policies.language.cel.runtime.BytesValue;
import dev.fleetgate.policies.language.cel.runtime.CelArithmetic;
import dev.fleetgate.policies.language.cel.runtime.CelMeter;
import dev.fleetgate.policies.language.cel.runtime.CelValue;
import dev.fleetgate.policies.language.cel.runtime.DurationValue;
import dev.fleetgate.policies.language.cel.runtime.EvaluationException;
import dev.fleetgate.policies.language.cel.runtime.TimestampValue;
import dev.fleetgate.policies.language.cel.runtime.TypeValue;
import dev.fleetgate.policies.language.cel.runtime.UintValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoNumbers;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The functions named after a type, which convert to it. */
final class Conversions {
  private static final Pattern SIGNED = Pattern.compile("[+-]?[0-9]++");
  private static final Set<String> TRUE = Set.of("1", "t", "T", "true", "True", "TRUE");
  private static final Set<String> FALSE = Set.of("0", "f", "F", "false", "False", "FALSE");

  private Conversions() {}

  static void define(Definitions library) {
    for (CelType type : List.of(INT, UINT, DOUBLE, BOOL, BYTES, STRING)) {
      library.function(type.name(), type).runs(call -> call.get(0));
    }
    for (CelType type : List.of(INT, UINT, DOUBLE, BOOL, TIMESTAMP, DURATION)) {
      library.function("string", type).runsText(call -> text(call.get(0), call.meter()));
    }
    library
        .function("string", BYTES)
        .costs(Conversions::copyCost)
        .runsText(call -> text(call.get(0), call.meter()));
    library.function("bytes", STRING).costs(Conversions::copyCost).runs(Conversions::encode);
    library.function("bool", STRING).runsBool(call -> parseBool(call.text(0)));
    defineNumbers(library);
  }

  private static void defineNumbers(Definitions library) {
    library.function("int", STRING).runsInt(call -> parseInt(call.text(0)));
    library.function("int", UINT).runs(call -> toInt(call.get(0, UintValue.class)));
    library.function("int", DOUBLE).runs(call -> toInt(call.get(0, DoubleValue.class).value()));
    library.function("uint", STRING).runs(call -> parseUint(call.text(0)));
    library.function("uint", INT).runs(call -> toUint(call.integer(0)));
    library.function("uint", DOUBLE).runs(call -> toUint(call.get(0, DoubleValue.class).value()));
    library
        .function("double", STRING)
        .runs(call -> new DoubleValue(parseDouble(call.textToParse(0))));
    library.function("double", INT).runs(call -> new DoubleValue((double) call.integer(0)));
    library
        .function("double", UINT)
        .runs(call -> new DoubleValue(call.get(0, UintValue.class).toDouble()));
  }

  /** {@code string(value)}, of a scalar or a type. */
  static String text(Value value, CelMeter meter) {
    if (value instanceof StringValue text) {
      return text.value();
    } else if (value instanceof BytesValue bytes) {
      return decode(bytes, meter);
    }
    meter.work(value instanceof IntValue ? 1 : 10);
    if (value instanceof TimestampValue timestamp) {
      return TimeText.format(timestamp);
    } else if (value instanceof DurationValue duration) {
      return TimeText.format(duration);
    }
    return value instanceof TypeValue type ? type.name() : CelValue.brief(value);
  }

  static EvaluationException notA(CelType type) {
    return new EvaluationException("type conversion error from 'string' to '" + type.name() + "'");
  }

  private static long copyCost(CallArguments call) {
    return call.isResolved() ? call.onePass() : 1;
  }

  private static Value encode(CallArguments call) {
    call.meter().allocateText(2L * call.text(0).length());
    return BytesValue.of(call.text(0).getBytes(UTF_8));
  }

  private static String decode(BytesValue bytes, CelMeter meter) {
    meter.allocateText(bytes.octets().length());
    byte[] encoded = bytes.toArray();
    if (!Utf8.isWellFormed(encoded)) {
      throw new EvaluationException("invalid UTF-8 in bytes, cannot convert to string");
    }
    return new String(encoded, UTF_8);
  }

  private static boolean parseBool(String text) {
    if (!TRUE.contains(text) && !FALSE.contains(text)) {
      throw notA(BOOL);
    }
    return TRUE.contains(text);
  }

  private static long parseInt(String text) {
    Long value =
        SIGNED.matcher(text).matches()
            ? Longs.tryParse(text.startsWith("+") ? text.substring(1) : text)
            : null;
    if (value == null) {
      throw notA(INT);
    }
    return value;
  }

  private static Value parseUint(String text) {
    if (!SIGNED.matcher(text).matches() || text.startsWith("+")) {
      throw notA(UINT);
    }
    try {
      return new UintValue(Long.parseUnsignedLong(text));
    } catch (NumberFormatException outOfRange) {
      throw notA(UINT);
    }
  }

  static double parseDouble(String written) {
    return GoNumbers.parseFloat(written).orElseThrow(() -> notA(DOUBLE));
  }

  private static Value toInt(UintValue value) {
    return value.bits() < 0 ? CelArithmetic.OVERFLOW : new IntValue(value.bits());
  }

  private static Value toInt(double value) {
    return Math.abs(value) < 0x1p63 ? new IntValue((long) value) : CelArithmetic.OVERFLOW;
  }

  private static Value toUint(long value) {
    return value < 0 ? CelArithmetic.UNSIGNED_OVERFLOW : new UintValue(value);
  }

  private static Value toUint(double value) {
    return value >= 0 && value < 0x1p64
        ? new UintValue(new BigDecimal(value).longValue())
        : CelArithmetic.UNSIGNED_OVERFLOW;
  }
}
