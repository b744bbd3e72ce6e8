package dev.fleetgate.policies.dialect.shared;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.model.match.UnsentResources;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.export.NativeMatch;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.List;
import java.util.stream.Stream;

/** A policy's {@code matchConstraints}, or a binding's {@code matchResources}. */
public record MatchResources(
    List<ResourceRule> rules,
    List<ResourceRule> exclusions,
    boolean equivalent,
    LabelSelector namespaceSelector,
    LabelSelector objectSelector) {

  static final MatchResources EVERYTHING =
      new MatchResources(
          List.of(), List.of(), true, LabelSelector.EVERYTHING, LabelSelector.EVERYTHING);

  /** Many policies match alike, and one copy of their rules stays in the processor's cache. */
  private static final Interner<MatchResources> SHARED = Interners.newWeakInterner();

  public static MatchResources read(Field field) {
    field.keys(
        "resourceRules",
        "excludeResourceRules",
        "matchPolicy",
        "namespaceSelector",
        "objectSelector");
    field.get("resourceRules").list().forEach(UnsentResources::warnOfResources);
    return SHARED.intern(
        new MatchResources(
            field.get("resourceRules").list().stream().map(ResourceRule::read).toList(),
            field.get("excludeResourceRules").list().stream().map(ResourceRule::read).toList(),
            !field.get("matchPolicy").oneOf(List.of("Equivalent", "Exact")).equals("Exact"),
            LabelSelector.read(field.get("namespaceSelector")),
            LabelSelector.read(field.get("objectSelector"))));
  }

  public MatchResources withRules(List<ResourceRule> included, List<ResourceRule> excluded) {
    return new MatchResources(
        List.copyOf(included),
        List.copyOf(excluded),
        equivalent,
        namespaceSelector,
        objectSelector);
  }

  public List<MatchRule> matchRules() {
    return rules.isEmpty()
        ? List.of(MatchRule.EVERYTHING)
        : rules.stream().map(ResourceRule::toMatchRule).toList();
  }

  /** The exclusions that apply to objects of any name. */
  public Stream<MatchRule> excluded() {
    return exclusions.stream()
        .filter(rule -> rule.names().isEmpty())
        .map(ResourceRule::toMatchRule);
  }

  public boolean mayMatch(Target target) {
    return rules.isEmpty() || rules.stream().anyMatch(rule -> rule.mayCover(target, equivalent));
  }

  /**
   * The usual match, in one test: a rule lists the request's own version, and there is no selector
   * or exclusion. If it is false, the request may still match.
   */
  public boolean matchesPlainly(AdmissionRequest request) {
    return exclusions.isEmpty()
        && objectSelector.isEmpty()
        && namespaceSelector.isEmpty()
        && (rules.isEmpty() || anyListsVersionSeen(rules, request));
  }

  /** False if the request alone shows that it does not match. It reads no fact. */
  public boolean mayMatch(Evaluation evaluation, Mismatches mismatches) {
    AdmissionRequest request = evaluation.request();
    if (!objectSelector.isEmpty() && !selects(request.object()) && !selects(request.oldObject())) {
      mismatches.objectSelector(this, evaluation);
    } else if (!rules.isEmpty() && !anyMayMatch(rules, request)) {
      mismatches.rules(this, evaluation);
    } else if (anyListsVersionSeen(exclusions, request)) {
      mismatches.exclusions(this, evaluation);
    } else if (request.namespaced() && !namespaceSelector.mayMatchNamespace(request.namespace())) {
      mismatches.namespaceName(this, evaluation);
    } else {
      return true;
    }
    return false;
  }

  /** The rules that depend on which versions the cluster serves. */
  public boolean matchesVersion(Evaluation evaluation, Mismatches mismatches) {
    if (!rules.isEmpty() && !anyMatches(rules, evaluation)) {
      mismatches.rules(this, evaluation);
    } else if (anyMatches(exclusions, evaluation)) {
      mismatches.exclusions(this, evaluation);
    } else {
      return true;
    }
    return false;
  }

  private boolean anyMayMatch(List<ResourceRule> candidates, AdmissionRequest request) {
    for (ResourceRule rule : candidates) {
      if (rule.coversRequest(request) && rule.mayCover(request.target(), equivalent)) {
        return true;
      }
    }
    return false;
  }

  private boolean anyListsVersionSeen(List<ResourceRule> candidates, AdmissionRequest request) {
    for (ResourceRule rule : candidates) {
      if (rule.coversRequest(request) && rule.listsVersionSeen(request.target(), equivalent)) {
        return true;
      }
    }
    return false;
  }

  private boolean anyMatches(List<ResourceRule> candidates, Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    if (anyListsVersionSeen(candidates, request)) {
      return true;
    }
    return equivalent
        && !candidates.isEmpty()
        && candidates.stream()
            .filter(rule -> rule.coversRequest(request))
            .flatMap(rule -> rule.otherVersions(request.target()).stream())
            .anyMatch(type -> evaluation.read(new FactKey.ResourceMapping(type)) != null);
  }

  /**
   * An object without metadata, such as exec options, fails even a selector that wants no label.
   */
  private boolean selects(Value object) {
    return !object.at("metadata").isNull() && objectSelector.matches(StoredObjects.labels(object));
  }

  public boolean matchesNamespace(Evaluation evaluation, Mismatches mismatches)
      throws Misconfiguration {
    AdmissionRequest request = evaluation.request();
    Target target = request.target();
    if (namespaceSelector.isEmpty()
        || (request.namespace().isEmpty() && !target.resource().isNamespaces())) {
      return true;
    }
    if (request.namespaced() && !namespaceSelector.needsLabelsOf(request.namespace())) {
      return namespaceSelector.mayMatchNamespace(request.namespace());
    }
    Value namespace = NullValue.NULL;
    if (target.resource().isNamespaces()) {
      boolean writesLabels =
          target.subResource().isEmpty() && target.operation() != Operation.DELETE;
      namespace = writesLabels ? request.object() : request.oldObject();
    }
    if (namespace.isNull()) {
      String name = request.namespace().isEmpty() ? request.name() : request.namespace();
      namespace = evaluation.read(FactKey.namespace(name));
      if (namespace == null) {
        throw new Misconfiguration("namespaces \"" + name + "\" not found");
      }
    }
    boolean selected = namespaceSelector.matches(StoredObjects.labels(namespace));
    if (!selected) {
      mismatches.namespaceSelector(this, evaluation, namespace);
    }
    return selected;
  }

  public NativeMatch nativeForm() {
    return new NativeMatch(rules, exclusions, equivalent, namespaceSelector, objectSelector);
  }
}
