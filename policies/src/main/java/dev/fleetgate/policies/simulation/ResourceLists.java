package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.Quantities;
import dev.fleetgate.policies.model.kubernetes.QuantityNotation;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Arithmetic on quantities, and on the maps of them that Kubernetes calls resource lists. */
final class ResourceLists {
  /** Far above any real amount. It bounds the arithmetic. */
  private static final int MAX_DIGITS = 400;

  /** Kubernetes takes such a text as 1.500 for canonical already, and keeps it. */
  private static final Pattern KEPT = Pattern.compile("[1-9][0-9]{0,8}\\.(?!000)[0-9]{3}[kMGT]?");

  private ResourceLists() {}

  /** The text that Kubernetes writes for a string or a number; null if that is no quantity. */
  static @Nullable String canonical(Value written) {
    String text = written.text().strip();
    if (written instanceof IntValue number) {
      text = Long.toString(number.value());
    } else if (written instanceof DoubleValue number && Double.isFinite(number.value())) {
      text = BigDecimal.valueOf(number.value()).stripTrailingZeros().toPlainString();
    }
    BigDecimal amount = parse(text);
    if (amount == null) {
      return null;
    }
    return KEPT.matcher(text).matches() ? text : QuantityNotation.of(text).format(amount);
  }

  /** Zero for a quantity that is unset. */
  static BigDecimal amount(Value quantity) {
    String text = canonical(quantity);
    return Objects.requireNonNullElse(text == null ? null : parse(text), BigDecimal.ZERO);
  }

  private static @Nullable BigDecimal parse(String text) {
    BigDecimal amount = text.length() > MAX_DIGITS ? null : Quantities.parse(text, steps -> {});
    return amount == null || Math.abs(amount.scale()) > MAX_DIGITS ? null : amount;
  }

  static int compare(Value first, Value second) {
    return amount(first).compareTo(amount(second));
  }

  static MapValue roundedToMillis(MapValue list) {
    MapValue.Builder rounded = MapValue.builder();
    list.forEach(
        (name, quantity) -> {
          BigDecimal exact = amount(quantity);
          BigDecimal millis = exact.setScale(3, RoundingMode.UP);
          rounded.put(name, millis.compareTo(exact) == 0 ? quantity : like(quantity, millis));
        });
    return rounded.build();
  }

  static MapValue sum(MapValue first, MapValue second) {
    return combine(
        first,
        second,
        (one, other) ->
            like(amount(one).signum() == 0 ? other : one, amount(one).add(amount(other))));
  }

  static MapValue max(MapValue first, MapValue second) {
    return combine(first, second, (one, other) -> compare(other, one) > 0 ? other : one);
  }

  private static MapValue combine(MapValue first, MapValue second, BinaryOperator<Value> both) {
    MapValue.Builder combined = MapValue.builder().putAll(first);
    second.forEach(
        (name, quantity) ->
            combined.put(
                name, first.at(name).isNull() ? quantity : both.apply(first.at(name), quantity)));
    return combined.build();
  }

  private static Value like(Value quantity, BigDecimal amount) {
    return new StringValue(QuantityNotation.of(quantity.text()).format(amount));
  }
}
