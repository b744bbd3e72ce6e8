package dev.fleetgate.policies.dialect.kyverno.match;

import com.google.common.collect.Sets;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Filters that must all hold: one item of {@code any}, the whole of {@code all}, or the bare form.
 *
 * @param place where it is written, such as {@code match.any[1]}
 */
record FilterGroup(String place, List<ResourceFilter> filters) {
  private static final String[] FILTER_KEYS = {"resources", "subjects", "roles", "clusterRoles"};

  /** The alternatives of a block. An empty filter matches nothing, so its group is left out. */
  static List<FilterGroup> readAll(String name, Field block, boolean ofException) {
    block.keys("any", "all", "resources", "subjects", "roles", "clusterRoles");
    List<ResourceFilter> any = filters(block.get("any"), ofException);
    List<ResourceFilter> all = filters(block.get("all"), ofException);
    ResourceFilter bare = ResourceFilter.read(block, ofException);
    List<FilterGroup> groups = new ArrayList<>();
    if (!any.isEmpty() && !all.isEmpty()) {
      block.error("cannot have both any and all");
    } else if (!bare.isEmpty() && ofException) {
      block.error("an exception's filters must be under any or all");
    } else if (!bare.isEmpty() && any.size() + all.size() > 0) {
      block.warn("filters beside any or all have no effect; move them into it");
    }
    for (int i = 0; i < any.size(); i++) {
      groups.add(new FilterGroup(name + ".any[" + i + "]", List.of(any.get(i))));
    }
    if (any.isEmpty() && !all.isEmpty()) {
      groups.add(new FilterGroup(name + ".all", all));
    } else if (any.isEmpty()) {
      groups.add(new FilterGroup(name, List.of(bare)));
    }
    // What decides without a fact goes first, so that a missing one matters as seldom as possible.
    return groups.stream()
        .filter(group -> group.filters.stream().noneMatch(ResourceFilter::isEmpty))
        .sorted(
            Comparator.comparing(
                group -> group.filters.stream().anyMatch(ResourceFilter::readsFacts)))
        .toList();
  }

  private static List<ResourceFilter> filters(Field list, boolean ofException) {
    return list.list().stream()
        .map(item -> ResourceFilter.read(item.keys(FILTER_KEYS), ofException))
        .toList();
  }

  boolean matches(Evaluation evaluation) {
    for (ResourceFilter filter : filters) {
      if (mismatch(filter, evaluation) != null) {
        return false;
      }
    }
    return true;
  }

  /** Empty if every filter matches. */
  Optional<String> mismatchReason(Evaluation evaluation) {
    for (ResourceFilter filter : filters) {
      FilterPart part = mismatch(filter, evaluation);
      if (part != null) {
        return Optional.of(place + ": " + part.describe(filter, evaluation));
      }
    }
    return Optional.empty();
  }

  /** As in Kyverno, a rule's match ignores users if there is none at all, as only in a test. */
  private @Nullable FilterPart mismatch(ResourceFilter filter, Evaluation evaluation) {
    boolean ignoresUser =
        !filter.user().isEmpty()
            && !filter.ofException()
            && place.startsWith("match")
            && evaluation.request().raw().at("userInfo").equals(MapValue.EMPTY);
    return (ignoresUser ? filter.forAnyUser() : filter).mismatch(evaluation);
  }

  boolean hasKinds() {
    return filters.stream().anyMatch(filter -> !filter.kinds().isEmpty());
  }

  /** Those that its filters name, or the defaults if they name none. */
  Set<Operation> operations(Set<Operation> defaults) {
    return filters.stream().allMatch(filter -> filter.operations().isEmpty())
        ? defaults
        : Stream.of(Operation.values())
            .filter(each -> filters.stream().allMatch(filter -> filter.allows(each)))
            .collect(Sets.toImmutableEnumSet());
  }

  boolean testsOnlyTarget() {
    return filters.stream().allMatch(ResourceFilter::testsOnlyTarget);
  }

  boolean matchesKind(RequestKind kind) {
    return filters.stream().allMatch(filter -> filter.matchesKind(kind, KindSelector.FREE));
  }

  List<MatchRule> matchRules(Set<Operation> defaults) {
    Set<Operation> operations = operations(defaults);
    List<MatchRule> rules = List.of(MatchRule.EVERYTHING);
    for (ResourceFilter filter : filters) {
      List<MatchRule> own = filter.matchRules(operations);
      rules =
          rules.stream()
              .flatMap(rule -> own.stream().flatMap(each -> rule.intersect(each).stream()))
              .distinct()
              .toList();
    }
    return rules;
  }
}
