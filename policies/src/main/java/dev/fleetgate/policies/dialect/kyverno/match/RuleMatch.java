package dev.fleetgate.policies.dialect.kyverno.match;

import com.google.common.collect.Sets;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.MismatchMessages;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.export.CelSource;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.export.RequestTerms;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Tracer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A classic rule's {@code match} and {@code exclude}, or a classic exception's {@code match}. */
public final class RuleMatch {
  private static final Set<Operation> EVERY_OPERATION =
      Sets.immutableEnumSet(EnumSet.allOf(Operation.class));
  private static final int MAX_REASONS = 4;

  private final List<FilterGroup> match;
  private final List<FilterGroup> exclude;
  private final Set<Operation> defaults;
  private final String namespace;

  /** Those of each group in {@link #match}. */
  private final List<Set<Operation>> operations;

  private final List<MatchRule> rules;

  private RuleMatch(
      List<FilterGroup> match,
      List<FilterGroup> exclude,
      Set<Operation> defaults,
      String namespace) {
    this.match = match;
    this.exclude = exclude;
    this.defaults = defaults;
    this.namespace = namespace;
    this.operations = match.stream().map(group -> group.operations(defaults)).toList();
    this.rules = deriveRules();
  }

  /**
   * Reads a rule's {@code match} and {@code exclude}.
   *
   * @param defaults the operations of a filter that names none
   */
  public static RuleMatch ofRule(Field rule, Set<Operation> defaults) {
    List<FilterGroup> match = FilterGroup.readAll("match", rule.get("match"), false);
    if (match.isEmpty() || !match.stream().allMatch(FilterGroup::hasKinds)) {
      rule.get("match").error("needs resources.kinds, and under any in each filter");
    }
    List<FilterGroup> exclude = FilterGroup.readAll("exclude", rule.get("exclude"), false);
    for (Field block : List.of(rule.get("match"), rule.get("exclude"))) {
      if (hasVariable(block.value())) {
        block.error("cannot have variables; use preconditions");
      }
    }
    RuleMatch read = new RuleMatch(match, exclude, Sets.immutableEnumSet(defaults), "");
    if (!match.isEmpty()
        && (read.rules.isEmpty()
            || rule.get("match").value().equals(rule.get("exclude").value()))) {
      rule.get("match").warn("no request is left for this rule, so it never runs");
    }
    return read;
  }

  private static boolean hasVariable(Value value) {
    return value instanceof MapValue map
        ? map.keys().stream().anyMatch(key -> hasVariable(map.at(key)))
        : value.text().contains("{{") || value.items().stream().anyMatch(RuleMatch::hasVariable);
  }

  /** Without any filter, it matches no request. */
  public static RuleMatch ofException(Field match) {
    return new RuleMatch(FilterGroup.readAll("match", match, true), List.of(), EVERY_OPERATION, "");
  }

  /** For a namespaced Policy. The empty name confines nothing. */
  public RuleMatch inNamespace(String name) {
    return new RuleMatch(match, exclude, defaults, name);
  }

  public List<MatchRule> matchRules() {
    return rules;
  }

  private List<MatchRule> deriveRules() {
    MatchRule scope =
        new MatchRule(
            EVERY_OPERATION,
            MatchRule.ALL,
            MatchRule.ALL,
            MatchRule.EVERYTHING.resources(),
            MatchRule.ALL,
            namespace.isEmpty() ? MatchRule.ANY : "Namespaced");
    List<MatchRule> derived =
        match.stream()
            .flatMap(group -> group.matchRules(defaults).stream())
            .flatMap(rule -> scope.intersect(rule).stream())
            .distinct()
            .toList();
    for (FilterGroup group : exclude) {
      if (group.testsOnlyTarget()) {
        derived =
            RequestKind.without(derived, group.operations(EVERY_OPERATION), group::matchesKind);
      }
    }
    return derived;
  }

  /** A part of the target may be a star. */
  public boolean mayApplyTo(Target target) {
    return mayMatch(target) && excluding(target).isEmpty();
  }

  private boolean mayMatch(Target target) {
    RequestKind kind = RequestKind.of(target);
    Operation operation = target.operation();
    for (int i = 0; i < match.size(); i++) {
      if (operations.get(i).contains(operation)
          && match.get(i).filters().stream().allMatch(each -> each.mayMatch(operation, kind))) {
        return true;
      }
    }
    return false;
  }

  private Optional<FilterGroup> excluding(Target target) {
    return exclude.stream()
        .filter(FilterGroup::testsOnlyTarget)
        .filter(group -> group.operations(EVERY_OPERATION).contains(target.operation()))
        .filter(group -> group.matchesKind(RequestKind.of(target)))
        .findFirst();
  }

  public String mismatchReason(Target target) {
    String action = MismatchMessages.action(target);
    if (mayMatch(target)) {
      return excluding(target).map(FilterGroup::place).orElse("exclude") + " covers " + action;
    }
    List<String> kinds =
        match.stream()
            .flatMap(group -> group.filters().stream())
            .flatMap(filter -> filter.kindTexts().stream())
            .distinct()
            .toList();
    List<Operation> named = operations.stream().flatMap(Set::stream).distinct().sorted().toList();
    return "match is for "
        + MismatchMessages.list(named)
        + " of "
        + MismatchMessages.list(kinds)
        + ", not for "
        + action;
  }

  public boolean mayApplyIn(String name) {
    return (namespace.isEmpty() || namespace.equals(name))
        && match.stream()
            .anyMatch(
                group -> group.filters().stream().allMatch(each -> each.object().mayMatchIn(name)))
        && exclude.stream()
            .noneMatch(group -> group.filters().stream().allMatch(each -> each.matchesAllIn(name)));
  }

  /** Tests the request's latest object, and tells the tracer why it does not match. */
  public boolean matches(Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    Tracer tracer = evaluation.tracer();
    if (!namespace.isEmpty() && !(request.namespaced() && request.namespace().equals(namespace))) {
      if (tracer.wanted()) {
        tracer.excluded("it applies only inside namespace \"" + namespace + "\"");
      }
      return false;
    }
    if (!isMatched(evaluation)) {
      if (tracer.wanted()) {
        tracer.excluded(whyUnmatched(evaluation));
      }
      return false;
    }
    for (FilterGroup group : exclude) {
      if (group.matches(evaluation)) {
        if (tracer.wanted()) {
          tracer.excluded(group.place() + " covers the request");
        }
        return false;
      }
    }
    return true;
  }

  private boolean isMatched(Evaluation evaluation) {
    Operation operation = evaluation.request().target().operation();
    for (int i = 0; i < match.size(); i++) {
      if (operations.get(i).contains(operation) && match.get(i).matches(evaluation)) {
        return true;
      }
    }
    return false;
  }

  /** Asks no group that matching passed over, since that one could read a fact. */
  private String whyUnmatched(Evaluation evaluation) {
    Target target = evaluation.request().target();
    String reasons =
        IntStream.range(0, match.size())
            .filter(i -> operations.get(i).contains(target.operation()))
            .limit(MAX_REASONS)
            .mapToObj(i -> match.get(i).mismatchReason(evaluation))
            .flatMap(Optional::stream)
            .collect(Collectors.joining("; "));
    return reasons.isEmpty() ? mismatchReason(target) : reasons;
  }

  /** {@link #matches} in CEL, for the requests within these rules. */
  public String nativeForm(List<MatchRule> within) throws NotExportableException {
    MatchTerms terms = new MatchTerms(within);
    List<String> matched = new ArrayList<>();
    for (int i = 0; i < match.size(); i++) {
      matched.add(
          CelSource.all(MatchTerms.isOneOf(operations.get(i)), terms.matches(match.get(i))));
    }
    List<String> excluded = new ArrayList<>();
    for (FilterGroup group : exclude) {
      excluded.add(terms.matches(group));
    }
    return CelSource.all(
        RequestTerms.inside(namespace.isEmpty() ? List.of() : List.of(NameGlob.parse(namespace))),
        CelSource.any(matched),
        CelSource.not(CelSource.any(excluded)));
  }

  /** Whether it has subjects or roles, which a stored object cannot tell. */
  public boolean needsUser() {
    return filters().anyMatch(filter -> !filter.user().isEmpty());
  }

  public Requirements requirements() {
    return filters()
        .map(filter -> filter.user().requirements())
        .reduce(Requirements.NONE, Requirements::and);
  }

  private Stream<ResourceFilter> filters() {
    return Stream.concat(match.stream(), exclude.stream())
        .flatMap(group -> group.filters().stream());
  }
}
