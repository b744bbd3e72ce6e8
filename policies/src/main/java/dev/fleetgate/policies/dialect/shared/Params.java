package dev.fleetgate.policies.dialect.shared;

import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.RequiredAccess;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds a binding's params: in its policy set first, then in the calling cluster.
 *
 * @param inSet the policy set's objects of that type. One without a namespace serves every
 *     namespace.
 */
public record Params(ObjectType type, ParamRef reference, List<MapValue> inSet) {
  public static final String NOT_FOUND =
      "no params found for policy binding with `Deny` parameterNotFoundAction";

  public static Params of(ObjectType type, ParamRef reference, List<MapValue> objects) {
    List<MapValue> inSet =
        objects.stream()
            .filter(object -> ObjectType.of(object).equals(type))
            .filter(
                object ->
                    reference.selector() != null
                        || StoredObjects.name(object).equals(reference.name()))
            // Of two with one name, the one that names the namespace wins.
            .sorted(Comparator.comparing(object -> StoredObjects.namespace(object).isEmpty()))
            .toList();
    return new Params(type, reference, inSet);
  }

  /** Reads {@code paramKind}. Null if it is not given. */
  public static @Nullable ObjectType readType(Field field) {
    if (!field.present()) {
      return null;
    }
    field.keys("apiVersion", "kind");
    ObjectType type =
        new ObjectType(
            field.get("apiVersion").requiredString(), field.get("kind").requiredString());
    boolean validGroup = type.group().isEmpty() || KubernetesNames.isDnsSubdomain(type.group());
    if (!type.apiVersion().isEmpty()
        && !(validGroup && KubernetesNames.isIdentifier(type.version()))) {
      field
          .get("apiVersion")
          .error("must be a version such as v1, or a group and version such as example.com/v1");
    }
    if (!type.kind().isEmpty()
        && !KubernetesNames.isIdentifier(type.kind().toLowerCase(Locale.ROOT))) {
      field.get("kind").error("is not a valid kind");
    }
    return ObjectType.of(type.group(), type.version(), type.kind());
  }

  /** If the set has the param for every request, no cluster needs a cache or a permission. */
  public Requirements requirements() {
    if (reference.selector() != null || namedInSet(reference.namespace()) == null) {
      return Requirements.reading(Set.of(read()));
    }
    return type.equals(ObjectType.SECRET)
        ? Requirements.of(RequiredAccess.SECRET_DATA)
        : Requirements.NONE;
  }

  private Read read() {
    return new Read(
        type,
        reference.namespace(),
        reference.name(),
        Objects.requireNonNullElse(reference.selector(), LabelSelector.EVERYTHING),
        List.of());
  }

  public List<Value> find(Evaluation evaluation) throws Misconfiguration {
    String namespace =
        reference.namespace().isEmpty() ? evaluation.request().namespace() : reference.namespace();
    LabelSelector selector = reference.selector();
    List<Value> found =
        selector == null ? named(evaluation, namespace) : selected(evaluation, namespace, selector);
    if (found.isEmpty() && reference.required()) {
      throw new Misconfiguration(NOT_FOUND);
    }
    if (found.isEmpty() && evaluation.tracer().wanted()) {
      String sought =
          selector == null
              ? " named " + reference.name()
              : " selected by \"" + selector.query() + "\"";
      evaluation
          .tracer()
          .excluded(
              "no param was found, and parameterNotFoundAction is Allow: paramRef asks for a "
                  + type.kind()
                  + sought);
    }
    return found;
  }

  private List<Value> named(Evaluation evaluation, String namespace) throws Misconfiguration {
    Value param = namedInSet(namespace);
    if (param == null) {
      String scope = scope(evaluation, namespace);
      param =
          scope == null ? null : evaluation.read(new FactKey.Named(type, scope, reference.name()));
    }
    return param == null ? List.of() : List.of(param);
  }

  private @Nullable Value namedInSet(String namespace) {
    for (MapValue object : inSet) {
      if (serves(object, namespace)) {
        return object;
      }
    }
    return null;
  }

  private List<Value> selected(Evaluation evaluation, String namespace, LabelSelector selector)
      throws Misconfiguration {
    String scope = scope(evaluation, namespace);
    Value listed =
        scope == null ? null : evaluation.read(new FactKey.Selected(type, scope, selector));
    List<Value> inCluster = listed == null ? List.of() : listed.items();
    if (inSet.isEmpty()) {
      return inCluster;
    }
    evaluation.steps().take(inSet.size() + (long) inCluster.size());
    Map<String, Value> byName = new TreeMap<>();
    for (MapValue object : inSet) {
      if (serves(object, namespace)) {
        byName.putIfAbsent(StoredObjects.name(object), object);
      }
    }
    inCluster.forEach(object -> byName.putIfAbsent(StoredObjects.name(object), object));
    byName.values().removeIf(object -> !selector.matches(StoredObjects.labels(object)));
    return List.copyOf(byName.values());
  }

  private static boolean serves(MapValue object, String namespace) {
    return StoredObjects.namespace(object).isEmpty()
        || StoredObjects.namespace(object).equals(namespace);
  }

  /** The namespace to look in, empty for a cluster-scoped type; null if the type is not served. */
  private @Nullable String scope(Evaluation evaluation, String namespace) throws Misconfiguration {
    Value served = evaluation.read(new FactKey.ResourceMapping(type));
    if (served == null) {
      return null;
    }
    if (served.at(FactKey.ResourceMapping.NAMESPACED) == BoolValue.FALSE) {
      if (!reference.namespace().isEmpty()) {
        throw new Misconfiguration(
            "paramRef.namespace must not be provided for a cluster-scoped `paramKind`");
      }
      return "";
    }
    if (namespace.isEmpty()) {
      throw new Misconfiguration(
          "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources");
    }
    return namespace;
  }

  /**
   * Only params that the set supplies for every request are exact. An API server takes a miss in
   * its cache of params for an answer, and denies before it looks at exemptions. That cache stops
   * for good once no binding uses a built-in kind, and is empty after a start for a custom one.
   */
  public NativeForm.FixedParams nativeForm() throws NotExportableException {
    Value otherwise = reference.selector() == null ? namedInSet(reference.namespace()) : null;
    if (otherwise == null) {
      throw new NotExportableException(
          "it reads params from the cluster, and the API server's cache of them can be stale;"
              + " name one param, and keep it in the policy set");
    } else if (type.equals(ObjectType.SECRET)) {
      throw new NotExportableException(
          "its param is a Secret, whose data would be written into the native policy");
    }
    Map<String, Value> byNamespace = new TreeMap<>();
    if (reference.namespace().isEmpty()) {
      inSet.forEach(object -> byNamespace.put(StoredObjects.namespace(object), object));
      byNamespace.remove("");
    }
    return new NativeForm.FixedParams(otherwise, byNamespace);
  }
}
