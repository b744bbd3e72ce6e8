package dev.fleetgate.policies.dialect.kyverno.context;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.match.BuiltInPlurals;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.RequiredAccess;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.ResourceRead;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the calling cluster by resource, as facts. Its methods throw {@link ContextException}. */
public final class ClusterReader {
  /** For {@link #post}. */
  public static final Requirements POST = Requirements.of(RequiredAccess.AUTHORIZATION);

  static final ApiResource ACCESS_REVIEWS =
      new ApiResource("authorization.k8s.io", "v1", "subjectaccessreviews");
  static final ApiResource LOCAL_ACCESS_REVIEWS =
      new ApiResource("authorization.k8s.io", "v1", "localsubjectaccessreviews");

  private static final String ANY = MatchRule.ANY;
  private static final Pattern API_VERSION =
      Pattern.compile("(?:[a-z0-9][-.a-z0-9]{0,252}/)?[a-z0-9][-a-z0-9]{0,62}");
  private static final Pattern PLURAL = Pattern.compile("[A-Za-z0-9][-A-Za-z0-9]{0,62}");

  private final String policyNamespace;
  private final boolean computed;

  /** A namespaced policy reads only in its own namespace. A cluster-wide one has the empty name. */
  public ClusterReader(String policyNamespace) {
    this(policyNamespace, true);
  }

  /**
   * @param computed false if the policy's author wrote all that is asked for, which messages and
   *     records may then quote
   */
  ClusterReader(String policyNamespace, boolean computed) {
    this.policyNamespace = policyNamespace;
    this.computed = computed;
  }

  public Value get(
      FactReader facts, String apiVersion, String resource, String namespace, String name) {
    ApiResource at = resource(apiVersion, resource);
    confine(at.isNamespaces() && namespace.isEmpty() ? name : namespace);
    Value object = null;
    if (!name.isEmpty() && KubernetesNames.isPathSegment(name) && isNamespaceOrNone(namespace)) {
      ObjectType type = typeAt(facts, at);
      object =
          read(facts, new FactKey.Named(type, namespace, name), "an object of kind " + type.kind());
    }
    if (object == null) {
      throw ContextException.absent(at + " " + Excerpts.excerpt(name) + " not found");
    }
    return object;
  }

  /** As the API server gives a list: with {@code apiVersion}, {@code kind} and {@code items}. */
  public Value list(
      FactReader facts,
      String apiVersion,
      String resource,
      String namespace,
      Map<String, String> labels) {
    return list(facts, apiVersion, resource, namespace, SelectorSyntax.ofLabels(labels));
  }

  MapValue list(
      FactReader facts,
      String apiVersion,
      String resource,
      String namespace,
      LabelSelector selector) {
    ApiResource at = resource(apiVersion, resource);
    confine(namespace);
    if (!isNamespaceOrNone(namespace)) {
      throw ContextException.absent("no namespace can be named " + Excerpts.excerpt(namespace));
    }
    ObjectType type = typeAt(facts, at);
    Value items =
        read(facts, new FactKey.Selected(type, namespace, selector), "a list of " + type.kind());
    if (items == null) {
      // A list is absent both if it is empty and if there is no such collection.
      Value served = facts.read(new FactKey.ResourceMapping(type));
      if (served == null
          || (!namespace.isEmpty()
              && served.at(FactKey.ResourceMapping.NAMESPACED) != BoolValue.TRUE)) {
        throw notServed(at);
      }
    }
    return MapValue.builder()
        .put("apiVersion", type.apiVersion())
        .put("kind", type.kind() + "List")
        .put("metadata", MapValue.EMPTY)
        .put("items", items == null ? ListValue.EMPTY : items)
        .build();
  }

  /** Answers an access review. Nothing else can be posted, since that would create an object. */
  public Value post(
      FactReader facts, String apiVersion, String resource, String namespace, Value body) {
    ApiResource at = resource(apiVersion, resource);
    boolean local = at.equals(LOCAL_ACCESS_REVIEWS) && !namespace.isEmpty();
    if (!local && !at.equals(ACCESS_REVIEWS)) {
      throw ContextException.invalid("only a SubjectAccessReview can be posted");
    }
    if (!(body.at("spec") instanceof MapValue spec)) {
      throw ContextException.invalid("a SubjectAccessReview needs a spec");
    }
    String asked = spec.at("resourceAttributes").at("namespace").text();
    if (local && !asked.equals(namespace)) {
      throw ContextException.invalid("a LocalSubjectAccessReview must ask about its own namespace");
    }
    confine(asked);
    return requireNonNull(facts.read(new FactKey.Access(spec)));
  }

  /** {@code /version}, or a page of discovery. */
  Value document(FactReader facts, String path) {
    Value document = read(facts, new FactKey.ServerDocument(path), "a page of discovery");
    if (document == null) {
      throw ContextException.absent("the server has no " + path);
    }
    return document;
  }

  /** The plural under which the cluster serves a kind. */
  public String resourceOf(FactReader facts, String apiVersion, String kind) {
    Value served =
        isApiVersion(apiVersion) && PLURAL.matcher(kind).matches()
            ? read(
                facts,
                new FactKey.ResourceMapping(new ObjectType(apiVersion, kind)),
                "the resource of a kind")
            : null;
    if (served == null) {
      throw ContextException.absent(
          "no matches for kind "
              + Excerpts.excerpt(kind)
              + " in version "
              + Excerpts.excerpt(apiVersion));
    }
    return served.at(FactKey.ResourceMapping.PLURAL).text();
  }

  static boolean isApiVersion(String text) {
    return API_VERSION.matcher(text).matches();
  }

  static ApiResource resource(String apiVersion, String resource) {
    if (!isApiVersion(apiVersion) || !PLURAL.matcher(resource).matches()) {
      throw ContextException.absent(
          "no resource can be named "
              + Excerpts.excerpt(resource)
              + " in "
              + Excerpts.excerpt(apiVersion));
    }
    return ApiResource.of(apiVersion, resource);
  }

  private ObjectType typeAt(FactReader facts, ApiResource resource) {
    Optional<ObjectType> builtIn = BuiltInPlurals.typeOf(resource);
    if (builtIn.isPresent()) {
      return builtIn.get();
    }
    Value served = read(facts, new FactKey.KindMapping(resource), "the kind of a resource");
    if (served == null) {
      throw notServed(resource);
    }
    return new ObjectType(resource.apiVersion(), served.at(FactKey.KindMapping.KIND).text());
  }

  private @Nullable Value read(FactReader facts, FactKey key, String subject) {
    return facts.read(computed ? new FactKey.Computed(key, subject) : key);
  }

  private static ContextException notServed(ApiResource resource) {
    return ContextException.absent("the server could not find the requested resource " + resource);
  }

  private static boolean isNamespaceOrNone(String namespace) {
    return namespace.isEmpty() || KubernetesNames.isDnsLabel(namespace);
  }

  private void confine(String namespace) {
    if (!mayRead(namespace)) {
      throw ContextException.invalid(confinement());
    }
  }

  boolean mayRead(String namespace) {
    return policyNamespace.isEmpty() || policyNamespace.equals(namespace);
  }

  String confinement() {
    return "a namespaced policy reads only inside its own namespace, \"" + policyNamespace + "\"";
  }

  /** An argument that is not a constant is null. */
  public Requirements requirementsOfGet(
      @Nullable String apiVersion,
      @Nullable String resource,
      @Nullable String namespace,
      @Nullable String name) {
    // One Secret is no reason to cache them all, or to be allowed to list them.
    return builtIn(apiVersion, resource)
        .filter(type -> name != null || !type.equals(ObjectType.SECRET))
        .map(
            type -> cached(type, namespace, requireNonNullElse(name, ""), LabelSelector.EVERYTHING))
        .orElseGet(() -> byResource(false, apiVersion, resource, namespace));
  }

  /** An argument that is not a constant is null. */
  public Requirements requirementsOfList(
      @Nullable String apiVersion, @Nullable String resource, @Nullable String namespace) {
    return requirementsOfList(apiVersion, resource, namespace, LabelSelector.EVERYTHING);
  }

  Requirements requirementsOfList(
      @Nullable String apiVersion,
      @Nullable String resource,
      @Nullable String namespace,
      LabelSelector selector) {
    return builtIn(apiVersion, resource)
        .map(type -> cached(type, namespace, "", selector))
        .orElseGet(() -> byResource(true, apiVersion, resource, namespace));
  }

  private static Optional<ObjectType> builtIn(
      @Nullable String apiVersion, @Nullable String resource) {
    return apiVersion == null || resource == null || !isApiVersion(apiVersion)
        ? Optional.empty()
        : BuiltInPlurals.typeOf(ApiResource.of(apiVersion, resource));
  }

  private Requirements cached(
      ObjectType type, @Nullable String namespace, String name, LabelSelector selector) {
    // Every cluster has a cache of its Namespaces.
    return type.equals(ObjectType.NAMESPACE)
        ? Requirements.NONE
        : Requirements.reading(
            Set.of(
                new Read(
                    type,
                    requireNonNullElse(namespace, policyNamespace),
                    name,
                    selector,
                    List.of())));
  }

  private Requirements byResource(
      boolean list,
      @Nullable String apiVersion,
      @Nullable String resource,
      @Nullable String namespace) {
    if ((apiVersion != null && !isApiVersion(apiVersion))
        || (resource != null && !PLURAL.matcher(resource).matches())) {
      return Requirements.NONE;
    }
    ApiResource at =
        ApiResource.of(requireNonNullElse(apiVersion, "*/*"), requireNonNullElse(resource, ANY));
    Requirements lookup =
        Requirements.of(new ResourceRead(list, at, requireNonNullElse(namespace, policyNamespace)));
    boolean secrets =
        (apiVersion == null || at.group().isEmpty())
            && (resource == null || resource.equals("secrets"));
    return secrets ? lookup.and(Requirements.of(RequiredAccess.SECRET_DATA)) : lookup;
  }
}
