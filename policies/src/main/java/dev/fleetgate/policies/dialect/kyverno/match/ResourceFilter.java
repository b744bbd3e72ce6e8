package dev.fleetgate.policies.dialect.kyverno.match;

import com.google.common.base.CaseFormat;
import com.google.common.collect.Sets;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.UnsentResources;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.support.budget.StepMeter;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One item of {@code any} or {@code all}. Every part that is given must hold.
 *
 * @param ofException Kyverno matches an exception with other code than a rule, with other results
 */
record ResourceFilter(
    Set<Operation> operations,
    List<KindSelector> kinds,
    ObjectFilter object,
    UserFilter user,
    boolean ofException) {

  /** Kyverno once matched these kinds, so older policies still name them. */
  private static final Map<String, String> SENT_TO_SUBRESOURCES =
      Map.of(
          "PodExecOptions", "Pod/exec",
          "PodAttachOptions", "Pod/attach",
          "PodPortForwardOptions", "Pod/portforward");

  static ResourceFilter read(Field filter, boolean ofException) {
    Field resources =
        filter
            .get("resources")
            .keys(
                "kinds",
                "name",
                "names",
                "namespaces",
                "annotations",
                "selector",
                "namespaceSelector",
                "operations");
    Set<Operation> operations = EnumSet.noneOf(Operation.class);
    for (Field operation : resources.get("operations").list()) {
      operations.add(operation.required().choice(CaseFormat.UPPER_UNDERSCORE, Operation.CREATE));
    }
    if (ofException && !operations.isEmpty()) {
      resources
          .get("operations")
          .warn(
              "has no effect in an exception, as in Kyverno; test request.operation in conditions");
    }
    List<KindSelector> kinds = new ArrayList<>();
    for (Field kind : resources.get("kinds").list()) {
      readKind(kind).ifPresent(kinds::add);
    }
    return new ResourceFilter(
        Sets.immutableEnumSet(operations),
        kinds.stream().flatMap(KindSelector::withEphemeralContainers).toList(),
        ObjectFilter.read(resources),
        UserFilter.read(filter),
        ofException);
  }

  private static Optional<KindSelector> readKind(Field text) {
    Optional<KindSelector> kind = KindSelector.parse(text.string());
    if (kind.isEmpty()) {
      text.error("must be a kind such as Pod, apps/v1/Deployment or Pod/exec");
      return kind;
    }
    String name = kind.get().kind().toString();
    UnsentResources.warnOfKind(text, kind.get().group().toString(), name);
    if (SENT_TO_SUBRESOURCES.containsKey(name)) {
      text.warn("never matches; name the subresource, as in " + SENT_TO_SUBRESOURCES.get(name));
    }
    return kind;
  }

  /** As they are written. */
  List<String> kindTexts() {
    return kinds.stream().map(KindSelector::text).distinct().toList();
  }

  boolean isEmpty() {
    return operations.isEmpty() && kinds.isEmpty() && testsOnlyTarget();
  }

  ResourceFilter forAnyUser() {
    UserFilter anyone = new UserFilter(List.of(), List.of(), List.of(), List.of());
    return new ResourceFilter(operations, kinds, object, anyone, ofException);
  }

  boolean testsOnlyTarget() {
    return object.isEmpty() && user.isEmpty();
  }

  boolean readsFacts() {
    return object.namespaceSelector() != null || user.needsBindings();
  }

  /** Null if it matches. What needs a fact is tested last. */
  @Nullable FilterPart mismatch(Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    if (!allows(request.target().operation())) {
      return FilterPart.OPERATIONS;
    }
    if (!kinds.isEmpty() && !matchesKind(RequestKind.of(evaluation), evaluation.steps()::take)) {
      return FilterPart.KINDS;
    }
    FilterPart part = object.mismatch(request, evaluation.steps()::take);
    if (part != null) {
      return part;
    }
    if (!user.matchesSubjects(evaluation)) {
      return FilterPart.SUBJECTS;
    }
    WildcardSelector selector = object.namespaceSelector();
    if (selector != null
        && !(ObjectFilter.isNamespace(request)
            ? ofException
            : selector.matchesNamespaceOf(evaluation))) {
      return FilterPart.NAMESPACE_SELECTOR;
    }
    if (!user.matchesRoles(evaluation)) {
      return FilterPart.ROLES;
    }
    return user.matchesClusterRoles(evaluation) ? null : FilterPart.CLUSTER_ROLES;
  }

  boolean allows(Operation operation) {
    return ofException || operations.isEmpty() || operations.contains(operation);
  }

  boolean matchesKind(RequestKind request, StepMeter meter) {
    meter.work(kinds.size());
    for (KindSelector kind : kinds) {
      if (kind.matches(request, meter)) {
        return true;
      }
    }
    return kinds.isEmpty();
  }

  boolean mayMatch(Operation operation, RequestKind request) {
    return allows(operation)
        && (kinds.isEmpty() || kinds.stream().anyMatch(kind -> kind.mayMatch(request)));
  }

  /** Whether it matches every request in that namespace, and the Namespace itself. */
  boolean matchesAllIn(String namespace) {
    return operations.isEmpty()
        && kinds.isEmpty()
        && user.isEmpty()
        && !object.testsOwnMetadata()
        && object.namespaceSelector() == null
        && Wildcard.anyMatches(object.namespaces(), namespace, KindSelector.FREE);
  }

  List<MatchRule> matchRules(Set<Operation> among) {
    Set<Operation> own = Sets.filter(among, this::allows);
    return kinds.isEmpty()
        ? List.of(
            new MatchRule(
                own, MatchRule.ALL, MatchRule.ALL, List.of("*/*"), MatchRule.ALL, MatchRule.ANY))
        : kinds.stream().map(kind -> kind.matchRule(own)).toList();
  }
}
