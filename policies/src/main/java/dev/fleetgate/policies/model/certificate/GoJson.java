package dev.fleetgate.policies.model.certificate;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import dev.fleetgate.policies.support.golang.GoBytes;
import java.util.Base64;
import java.util.Collection;
import java.util.function.Function;

/** Values as Go's JSON encoder writes the members of a struct. */
public final class GoJson {
  private GoJson() {}

  /** A slice that nothing was appended to is null. */
  public static <T> Value slice(
      Collection<T> items, Function<T, Value> convert, ResourceMeter meter) {
    return items.isEmpty() ? NullValue.NULL : array(items, convert, meter);
  }

  public static <T> Value array(
      Collection<T> items, Function<T, Value> convert, ResourceMeter meter) {
    meter.work(10L * items.size());
    meter.allocateItems(items.size());
    return ListValue.from(items, convert);
  }

  public static Value bytes(byte[] bytes, ResourceMeter meter) {
    return text(Base64.getEncoder().encodeToString(bytes), meter);
  }

  /** JSON has no place for a byte that is not UTF-8. */
  static Value string(byte[] bytes, ResourceMeter meter) {
    meter.allocateText(bytes.length);
    meter.work(bytes.length / 2);
    return new StringValue(GoBytes.wellFormed(GoBytes.decode(bytes)));
  }

  static Value text(String text, ResourceMeter meter) {
    meter.allocateText(text.length());
    return new StringValue(text);
  }

  static Value oid(String dotted, ResourceMeter meter) {
    return array(
        Splitter.on('.').splitToList(dotted), arc -> IntValue.of(Long.parseLong(arc)), meter);
  }
}
