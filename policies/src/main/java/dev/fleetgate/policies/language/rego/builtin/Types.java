package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.DecimalValue;
import dev.fleetgate.policies.language.rego.value.Numbers;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.RegoType;
import dev.fleetgate.policies.language.rego.value.SetValue;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.math.BigDecimal;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Type checks, type names and conversions. */
final class Types {
  /** What Go's ParseFloat reads, once the underscores between digits are gone. */
  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?+(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][-+]?+\\d++)?+");

  private static final Pattern HEXADECIMAL =
      Pattern.compile(
          "[-+]?+0[xX](?:\\p{XDigit}++\\.?+\\p{XDigit}*+|\\.\\p{XDigit}++)[pP][-+]?+\\d++");
  private static final Pattern SEPARATOR = Pattern.compile("(?<=\\d)_(?=\\d)");

  private Types() {}

  static void define(BuiltinTable table) {
    Map<RegoType, Value> names = new EnumMap<>(RegoType.class);
    for (RegoType kind : RegoType.values()) {
      String name = EnumNames.of(kind);
      names.put(kind, new StringValue(name));
      table.add("is_" + name, (value, meter) -> BoolValue.of(RegoType.of(value) == kind));
    }
    for (RegoType kind :
        List.of(RegoType.NULL, RegoType.BOOLEAN, RegoType.STRING, RegoType.OBJECT)) {
      table.add(
          "cast_" + EnumNames.of(kind),
          (value, meter) -> RegoType.of(value) == kind ? value : null);
    }
    table.add(
        "cast_array", (x, meter) -> x instanceof SetValue set ? set.toList() : Operands.array(x));
    table.add("cast_set", (value, meter) -> SetValue.copyOf(Operands.items(value, meter), meter));
    table.add("type_name", (value, meter) -> names.get(RegoType.of(value)));
    table.add("to_number", Types::toNumber);
  }

  private static @Nullable Value toNumber(Value value, RegoMeter meter) {
    return switch (RegoType.of(value)) {
      case NULL, BOOLEAN -> IntValue.of(value == BoolValue.TRUE ? 1 : 0);
      case NUMBER -> value;
      case STRING -> parse(Operands.parsed(value, meter), meter);
      case ARRAY, OBJECT, SET -> null;
    };
  }

  /** The number keeps the spelling that it was given. */
  private static @Nullable Value parse(String text, RegoMeter meter) {
    if (Numbers.isShortInteger(text)) {
      return Numbers.parse(text, meter);
    }
    String digits = text.indexOf('_') < 0 ? text : SEPARATOR.matcher(text).replaceAll("");
    boolean decimal = DECIMAL.matcher(digits).matches();
    if (!decimal && !HEXADECIMAL.matcher(digits).matches()) {
      return null;
    }
    double nearest = Double.parseDouble(digits);
    if (Double.isInfinite(nearest)) {
      return null;
    } else if (decimal && digits.length() == text.length()) {
      return Numbers.parse(text, meter);
    }
    Value number = Numbers.parse(decimal ? digits : new BigDecimal(nearest).toString(), meter);
    return new DecimalValue(text, Numbers.exact(number));
  }
}
