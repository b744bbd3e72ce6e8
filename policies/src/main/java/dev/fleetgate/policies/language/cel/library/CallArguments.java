package dev.fleetgate.policies.language.cel.library;

import dev.fleetgate.policies.language.Exported;
import dev.fleetgate.policies.language.cel.runtime.CelMeter;
import dev.fleetgate.policies.language.cel.runtime.CelSizes;
import dev.fleetgate.policies.language.cel.runtime.Inputs;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;

/**
 * The arguments of one call, of the types that its signature names, and what a body may use.
 *
 * @param isResolved whether the checker knew the overload. Some costs apply only then.
 */
@Exported
@SuppressWarnings("ArrayRecordComponent")
public record CallArguments(Value[] arguments, boolean isResolved, CelMeter meter, Inputs inputs) {

  public int count() {
    return arguments.length;
  }

  public Value get(int position) {
    return arguments[position];
  }

  public <T extends Value> T get(int position, Class<T> type) {
    return type.cast(arguments[position]);
  }

  public String text(int position) {
    return arguments[position].text();
  }

  public long integer(int position) {
    return ((IntValue) arguments[position]).value();
  }

  public ListValue list(int position) {
    return (ListValue) arguments[position];
  }

  /** The argument as plain JSON. */
  public Value json(int position) {
    return JsonConverter.of(arguments[position], meter);
  }

  public long size(int position) {
    return CelSizes.forCost(arguments[position], meter);
  }

  /** The cost of one pass over the first argument. */
  public long onePass() {
    return CelSizes.traversalCost(size(0));
  }

  public long twoPasses() {
    return CelSizes.traversalCost(2 * size(0));
  }

  /** The text of an argument. It charges for parsing that into a value of similar size. */
  public String textToParse(int position) {
    String text = text(position);
    meter.work(8L + text.length());
    meter.allocateText(text.length());
    return text;
  }
}
