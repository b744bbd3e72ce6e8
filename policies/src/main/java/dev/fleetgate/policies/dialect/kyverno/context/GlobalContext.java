package dev.fleetgate.policies.dialect.kyverno.context;

import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The GlobalContextEntries that a policy set sees: its own first, then those of the fleet's sets.
 */
public final class GlobalContext {
  static final GlobalContext EMPTY = new GlobalContext(Map.of());

  private final Map<String, GlobalContextEntry> entries;

  private GlobalContext(Map<String, GlobalContextEntry> entries) {
    this.entries = entries;
  }

  public static GlobalContext of(LinkContext context) {
    return context.shared(GlobalContext.class, GlobalContext::find);
  }

  private static GlobalContext find(LinkContext context) {
    return new GlobalContext(
        Stream.concat(
                context.inSet(GlobalContextEntry.class).stream(),
                context.visible(GlobalContextEntry.class).stream())
            .collect(
                Collectors.toUnmodifiableMap(
                    GlobalContextEntry::name, entry -> entry, (first, later) -> first)));
  }

  boolean has(String name) {
    return entries.containsKey(name);
  }

  /**
   * Throws {@link ContextException}. As in Kyverno, an entry that does not exist is null.
   *
   * @param projection empty for all of the entry's data
   */
  public Value get(FactReader facts, Steps steps, String name, String projection) {
    GlobalContextEntry entry = entries.get(name);
    return entry == null ? NullValue.NULL : entry.get(facts, steps, projection);
  }

  /** Those of one entry; of all of them if the name is computed, and so null. */
  public Requirements requirements(@Nullable String name) {
    return entries.values().stream()
        .filter(entry -> name == null || entry.name().equals(name))
        .map(GlobalContextEntry::requirements)
        .reduce(Requirements.NONE, Requirements::and);
  }
}
