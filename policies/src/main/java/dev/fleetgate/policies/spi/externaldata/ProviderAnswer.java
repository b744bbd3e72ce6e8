package dev.fleetgate.policies.spi.externaldata;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a provider said of some keys. It may leave a key out, repeat one, or add one.
 *
 * @param idempotent whether the provider declares its values fit for mutation
 */
public record ProviderAnswer(boolean idempotent, List<Item> items) {
  /** Stands for a failure, where the failure policy of a mutator deals with that. */
  public static final ProviderAnswer FAILED = new ProviderAnswer(false, List.of());

  /** The error is empty if the key has a value. */
  public record Item(String key, Value value, String error) {}

  /** Reads what {@link #value} gives. */
  public static ProviderAnswer of(@Nullable Value fact) {
    Value answer = requireNonNull(fact, "a provider's answer is never absent");
    return new ProviderAnswer(
        answer.at("idempotent") == BoolValue.TRUE,
        answer.at("items").items().stream()
            .map(item -> new Item(item.at("key").text(), item.at("value"), item.at("error").text()))
            .toList());
  }

  /** Its form as a fact, which decision records hold. */
  public MapValue value() {
    return MapValue.builder()
        .put("idempotent", idempotent)
        .put("items", ListValue.from(items, ProviderAnswer::encode))
        .build();
  }

  private static Value encode(Item item) {
    MapValue.Builder encoded = MapValue.builder().put("key", item.key);
    return (item.error.isEmpty()
            ? encoded.put("value", item.value)
            : encoded.put("error", item.error))
        .build();
  }
}
