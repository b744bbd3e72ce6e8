package dev.fleetgate.policies.language.rego.eval;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.language.rego.value.ObjectBuilder;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.RegoType;
import dev.fleetgate.policies.model.value.ExtensionValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The input, the rule values found so far, and whatever {@code with} has replaced. */
final class EvalContext {
  /** Stands for undefined where null means not yet known. */
  static final Value UNDEFINED = new ExtensionValue() {};

  private record Patch(List<Value> path, Value value) {}

  private final RegoQuery.Source source;
  private final @Nullable Value[] externalReads;
  private List<Patch> externalPatches = List.of();
  private Map<Integer, Value> replaced = Map.of();
  private Map<Integer, Value> added = Map.of();
  private Map<Integer, Callee> functions = Map.of();

  Value input;

  /** By the number of the document. */
  final @Nullable Value[] memo;

  final Function<String, RegoCache> caches;
  final FactReader facts;

  /** What specialized code has computed from the input. */
  SharedResults results = new SharedResults(BytecodeLimits.DEFAULT);

  EvalContext(
      Value input,
      RegoQuery.Source source,
      Function<String, RegoCache> caches,
      FactReader facts,
      int references,
      int documents) {
    this.caches = caches;
    this.facts = facts;
    this.input = input;
    this.source = source;
    this.externalReads = new Value[references];
    this.memo = new Value[documents];
  }

  /** For code that reads nothing but the input. */
  static EvalContext of(Value input) {
    FactReader facts = FactReader.onlyTime(Instant.EPOCH);
    return new EvalContext(input, RegoQuery.Source.NONE, member -> new RegoCache(), facts, 0, 0);
  }

  /** Has the outer context's replacements, but none of its rule values. */
  EvalContext(EvalContext outer, RegoMeter meter) {
    meter.work(10L + outer.memo.length + outer.externalPatches.size() + outer.functions.size());
    input = outer.input;
    source = outer.source;
    caches = outer.caches;
    facts = outer.facts;
    results = outer.results;
    externalReads = outer.externalReads;
    externalPatches = new ArrayList<>(outer.externalPatches);
    replaced = new HashMap<>(outer.replaced);
    added = new HashMap<>(outer.added);
    functions = new HashMap<>(outer.functions);
    memo = new Value[outer.memo.length];
    replaced.forEach((document, value) -> memo[document] = value);
  }

  @Nullable Value external(int reference, RegoMeter meter) {
    boolean hidden = !externalPatches.isEmpty() && externalPatches.get(0).path().isEmpty();
    Value document = hidden ? null : read(reference);
    for (Patch patch : externalPatches) {
      document = patched(document, patch.path(), patch.value(), meter);
    }
    return document;
  }

  private @Nullable Value read(int reference) {
    Value known = externalReads[reference];
    if (known == null) {
      known = requireNonNullElse(source.data().apply(reference), UNDEFINED);
      externalReads[reference] = known;
    }
    return defined(known);
  }

  @Nullable Value callHost(String function, Value argument) {
    return source.functions().apply(function, argument);
  }

  @Nullable Value added(int document) {
    return defined(added.get(document));
  }

  @Nullable Callee replacementOf(int function) {
    return functions.get(function);
  }

  void patchExternal(List<Value> path, Value value) {
    if (path.isEmpty()) {
      externalPatches.clear();
    }
    externalPatches.add(new Patch(path, value));
  }

  void replace(int document, @Nullable Value value) {
    Value stored = requireNonNullElse(value, UNDEFINED);
    replaced.put(document, stored);
    added.put(document, stored);
    memo[document] = stored;
  }

  void add(int document, List<Value> path, Value value, RegoMeter meter) {
    Value changed = patched(added(document), path, value, meter);
    added.put(document, changed);
    if (replaced.containsKey(document)) {
      replace(document, changed);
    }
  }

  void replaceFunction(int function, Callee replacement) {
    functions.put(function, replacement);
  }

  void restoreFunctions() {
    functions.clear();
  }

  @SuppressWarnings("ReferenceEquality")
  static @Nullable Value defined(@Nullable Value value) {
    return value == UNDEFINED ? null : value;
  }

  /** Anything along the path that is not an object is replaced by one. */
  static Value patched(@Nullable Value document, List<Value> path, Value value, RegoMeter meter) {
    if (path.isEmpty()) {
      return value;
    }
    ObjectBuilder object = new ObjectBuilder(meter);
    if (document != null && RegoType.of(document) == RegoType.OBJECT) {
      object.putAll(document);
    }
    Value key = path.get(0);
    return object
        .put(key, patched(object.get(key), path.subList(1, path.size()), value, meter))
        .build();
  }
}
