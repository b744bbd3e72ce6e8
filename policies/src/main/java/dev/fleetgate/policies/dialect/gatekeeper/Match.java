package dev.fleetgate.policies.dialect.gatekeeper;

import com.google.common.base.CaseFormat;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.match.UnsentResources;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code spec.match} of a constraint or a mutator. */
record Match(
    List<Kinds> kinds,
    String scope,
    List<NameGlob> namespaces,
    List<NameGlob> excludedNamespaces,
    LabelSelector labelSelector,
    LabelSelector namespaceSelector,
    @Nullable NameGlob name,
    Source source) {

  /** Many constraints match alike. With one copy, a request finds it in the processor's cache. */
  private static final Interner<Match> KNOWN = Interners.newWeakInterner();

  /** Whether an object came in the request, or was expanded from it. */
  enum Source {
    ALL,
    ORIGINAL,
    GENERATED
  }

  record Kinds(List<String> groups, List<String> kinds) {
    static Kinds read(Field item) {
      item.strict().keys("apiGroups", "kinds");
      UnsentResources.warnOfKinds(item.get("apiGroups"), item.get("kinds"));
      return new Kinds(item.get("apiGroups").strings(), item.get("kinds").strings());
    }

    boolean matches(ObjectType type) {
      return listed(kinds, type.kind()) && listed(groups, type.group());
    }

    private static boolean listed(List<String> items, String wanted) {
      return items.isEmpty() || items.contains(wanted) || items.contains("*");
    }
  }

  static Match read(Field field) {
    // Gatekeeper refuses a misspelt key too: it would match more than was meant.
    field
        .strict()
        .keys(
            "kinds",
            "scope",
            "namespaces",
            "excludedNamespaces",
            "labelSelector",
            "namespaceSelector",
            "name",
            "source");
    List<Kinds> kinds = field.get("kinds").list().stream().map(Kinds::read).toList();
    String scope = field.get("scope").string();
    boolean scoped = List.of("Cluster", "Namespaced").contains(scope);
    if (!scoped && !List.of("", "*").contains(scope)) {
      field.get("scope").warn("is neither Cluster nor Namespaced, so it matches both");
    }
    return KNOWN.intern(
        new Match(
            kinds,
            scoped ? scope : MatchRule.ANY,
            globs(field.get("namespaces")),
            globs(field.get("excludedNamespaces")),
            LabelSelector.read(field.get("labelSelector")),
            LabelSelector.read(field.get("namespaceSelector")),
            field.get("name").string().isEmpty() ? null : glob(field.get("name")),
            field.get("source").choice(CaseFormat.UPPER_CAMEL, Source.ALL)));
  }

  static List<NameGlob> globs(Field field) {
    return field.list().stream().map(Match::glob).toList();
  }

  private static NameGlob glob(Field field) {
    if (!field.string().matches("(?s)\\*?[^*]*\\*?")) {
      field.error("may have a * only at its start and its end");
    }
    return NameGlob.parse(field.string());
  }

  boolean mayMatch(ObjectType type, Source origin) {
    if (source != Source.ALL && source != origin) {
      return false;
    }
    for (int i = 0; i < kinds.size(); i++) {
      if (kinds.get(i).matches(type)) {
        return true;
      }
    }
    return kinds.isEmpty();
  }

  boolean coversScopeOf(Subresource subresource) {
    return scope.equals(MatchRule.ANY) || scope.equals(subresource.matchRule().scope());
  }

  boolean mayMatchIn(String namespace) {
    return unlisted(namespace) == null && namespaceSelector.mayMatchNamespace(namespace);
  }

  /** Null unless the request's scope or namespace rules it out, whatever its objects. */
  @Nullable Mismatch scopeMismatch(AdmissionRequest request) {
    if (scope.equals(request.namespaced() ? "Cluster" : "Namespaced")) {
      return Mismatch.SCOPE;
    } else if (!request.namespaced()) {
      return null;
    }
    Mismatch unlisted = unlisted(request.namespace());
    return unlisted != null || namespaceSelector.mayMatchNamespace(request.namespace())
        ? unlisted
        : Mismatch.NAMESPACE_NAME;
  }

  private @Nullable Mismatch unlisted(String namespace) {
    if (!namespaces.isEmpty() && !NameGlob.anyMatches(namespaces, namespace)) {
      return Mismatch.NAMESPACES;
    }
    return NameGlob.anyMatches(excludedNamespaces, namespace) ? Mismatch.EXCLUDED_NAMESPACES : null;
  }

  boolean matches(Evaluation evaluation, Value object, Source origin) {
    return mismatch(evaluation, object, origin) == null;
  }

  /**
   * Null if it matches. The Namespace is read last, and only if its name does not decide a
   * selector.
   */
  @Nullable Mismatch mismatch(Evaluation evaluation, Value object, Source origin) {
    AdmissionRequest request = evaluation.request();
    ObjectType type = request.target().type();
    if (object.isNull()) {
      return Mismatch.NO_OBJECT;
    } else if (!mayMatch(type, origin)) {
      return Mismatch.TYPE;
    }
    Mismatch ofPlace = scopeMismatch(request);
    if (ofPlace == null && type.equals(ObjectType.NAMESPACE)) {
      ofPlace = unlisted(StoredObjects.name(object));
    }
    if (ofPlace != null) {
      return ofPlace;
    }
    if (!labelSelector.isEmpty() && !labelSelector.matches(StoredObjects.labels(object))) {
      return Mismatch.LABEL_SELECTOR;
    } else if (!matchesName(object)) {
      return Mismatch.NAME;
    }
    if (request.namespaced() && !namespaceSelector.needsLabelsOf(request.namespace())) {
      return null;
    }
    Value namespace = namespaceSelector.isEmpty() ? null : namespaceOf(evaluation, object);
    return namespace == null || namespaceSelector.matches(StoredObjects.labels(namespace))
        ? null
        : Mismatch.NAMESPACE_SELECTOR;
  }

  /** A Namespace stands for itself. Null for any other cluster-scoped object. */
  static @Nullable Value namespaceOf(Evaluation evaluation, Value object) {
    AdmissionRequest request = evaluation.request();
    if (request.namespaced()) {
      return evaluation.read(FactKey.namespace(request.namespace()));
    }
    return request.target().type().equals(ObjectType.NAMESPACE) ? object : null;
  }

  private boolean matchesName(Value object) {
    return name == null
        || name.matches(StoredObjects.name(object))
        || (name.isOpenEnded() && name.matches(object.at("metadata").at("generateName").text()));
  }
}
