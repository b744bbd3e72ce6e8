package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.language.rego.value.PlainJson;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.SetValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The entry to a program: the document to enumerate, and the sizes of an evaluation's tables. */
public record RegoQuery(RegoNode entry, int references, int documents) {
  /**
   * What the program's host supplies.
   *
   * @param data reads the external document for the reference of a number
   * @param functions calls the {@link HostBuiltin} of a name
   */
  public record Source(
      IntFunction<@Nullable Value> data, BiFunction<String, Value, @Nullable Value> functions) {
    public static final Source NONE = new Source(reference -> null, (function, argument) -> null);
  }

  /** Throws {@link Conflict}, and whatever the meter and the source throw. */
  public @Nullable Value document(
      Value input,
      Source source,
      Function<String, RegoCache> caches,
      FactReader facts,
      RegoMeter meter) {
    meter.work(1 + (references + documents) / 16);
    EvalContext context = new EvalContext(input, source, caches, facts, references, documents);
    return entry.evaluate(new RegoFrame(new Value[0], meter, context));
  }

  /** What {@code document[x]} enumerates as x, as plain JSON. */
  @SuppressWarnings("ReferenceEquality") // There is one empty set.
  public static List<Value> members(@Nullable Value document, RegoMeter meter) {
    if (document == null || document == SetValue.EMPTY) {
      return List.of();
    }
    Members members = Members.of(document, meter);
    Value[] keys = new Value[members.size()];
    for (int i = 0; i < keys.length; i++) {
      keys[i] = PlainJson.of(members.keyAt(i), meter);
    }
    return List.of(keys);
  }
}
