package dev.fleetgate.policies.spi.fact;

import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.value.FieldProjection;
import dev.fleetgate.policies.model.value.MapValue;

/**
 * A question that a policy asks of the calling cluster, or of a provider outside it. Equal keys get
 * one answer within a request, so implement it as a record. In the keys below, a namespace is empty
 * for a cluster-scoped type, or to list them all.
 */
public interface FactKey {
  /** Names the fact in messages, which are not redacted: it must quote no Secret data. */
  String describe();

  /**
   * Its form in a decision record, with a {@code type} that no other kind of key uses. A replay
   * finds the fact by this form, so it must tell unequal lookups apart, and can never change.
   */
  MapValue encode();

  /** Whether a tenant's policy may ask it. A fleet's policy always may. */
  boolean readableBy(Tenant tenant);

  Sensitivity sensitivity();

  /** The key that is fetched and recorded, if this one is only another way to ask for it. */
  default FactKey lookup() {
    return this;
  }

  static FactKey namespace(String name) {
    return new Named(ObjectType.NAMESPACE, "", name);
  }

  private static MapValue.Builder stored(String type, ObjectType of) {
    return MapValue.builder()
        .put("type", type)
        .put("apiVersion", of.apiVersion())
        .put("kind", of.kind());
  }

  /** One object. */
  record Named(ObjectType type, String namespace, String name) implements FactKey {
    @Override
    public String describe() {
      String kind = type.equals(ObjectType.NAMESPACE) ? "namespace" : type.kind();
      return kind + " \"" + (namespace.isEmpty() ? name : namespace + "/" + name) + "\"";
    }

    @Override
    public MapValue encode() {
      return stored("object", type)
          .putUnlessEmpty("namespace", namespace)
          .put("name", name)
          .build();
    }

    @Override
    public boolean readableBy(Tenant tenant) {
      return tenant.owns(type.equals(ObjectType.NAMESPACE) ? name : namespace);
    }

    @Override
    public Sensitivity sensitivity() {
      return Sensitivity.ofObjects(type);
    }
  }

  /**
   * A list of objects, ordered by namespace and name; absent rather than empty.
   *
   * @param fields those that the objects have at least
   */
  record Selected(ObjectType type, String namespace, LabelSelector selector, FieldProjection fields)
      implements FactKey {
    /** The member of the encoded key that names the fields. A list of whole objects has none. */
    public static final String FIELDS = "fields";

    public Selected(ObjectType type, String namespace, LabelSelector selector) {
      this(type, namespace, selector, FieldProjection.WHOLE);
    }

    @Override
    public String describe() {
      return "the list of "
          + type.kind()
          + (selector.isEmpty() ? "" : " with \"" + selector.query() + "\"")
          + (namespace.isEmpty() ? "" : " in \"" + namespace + "\"");
    }

    @Override
    public MapValue encode() {
      MapValue list =
          stored("list", type)
              .putUnlessEmpty("namespace", namespace)
              .putUnlessEmpty("selector", selector.query())
              .build();
      return fields.isWhole() ? list : list.with(FIELDS, fields.encode());
    }

    @Override
    public boolean readableBy(Tenant tenant) {
      return tenant.owns(namespace);
    }

    @Override
    public Sensitivity sensitivity() {
      return Sensitivity.ofObjects(type);
    }
  }

  /** Every object of a type, as {@link Selected} gives them. A tenant asks by namespace. */
  record Inventory(ObjectType type, String namespace, FieldProjection fields) implements FactKey {
    public Inventory(ObjectType type) {
      this(type, "", FieldProjection.WHOLE);
    }

    @Override
    public Selected lookup() {
      return new Selected(type, namespace, LabelSelector.EVERYTHING, fields);
    }

    @Override
    public String describe() {
      return "the inventory of " + type + (namespace.isEmpty() ? "" : " in \"" + namespace + "\"");
    }

    @Override
    public MapValue encode() {
      return lookup().encode();
    }

    @Override
    public boolean readableBy(Tenant tenant) {
      return type.equals(ObjectType.NAMESPACE) || tenant.owns(namespace);
    }

    @Override
    public Sensitivity sensitivity() {
      return Sensitivity.ofObjects(type);
    }
  }

  /**
   * The CustomResourceDefinition that gives the request's own object its schema. A tenant may read
   * it.
   */
  record SchemaOf(ApiResource resource) implements FactKey {
    @Override
    public Named lookup() {
      return new Named(ObjectType.CUSTOM_RESOURCE_DEFINITION, "", resource.toString());
    }

    @Override
    public String describe() {
      return lookup().describe();
    }

    @Override
    public MapValue encode() {
      return lookup().encode();
    }

    @Override
    public boolean readableBy(Tenant tenant) {
      return true;
    }

    @Override
    public Sensitivity sensitivity() {
      return lookup().sensitivity();
    }
  }

  /** Where a type is served: a map of {@link #PLURAL} and {@link #NAMESPACED}. */
  record ResourceMapping(ObjectType type) implements FactKey {
    public static final String PLURAL = "plural";
    public static final String NAMESPACED = "namespaced";

    public static MapValue answer(String plural, boolean namespaced) {
      return MapValue.builder().put(PLURAL, plural).put(NAMESPACED, namespaced).build();
    }

    @Override
    public String describe() {
      return "the kind " + type;
    }

    @Override
    public MapValue encode() {
      return stored("kind", type).build();
    }

    @Override
    public boolean readableBy(Tenant tenant) {
      return true;
    }

    @Override
    public Sensitivity sensitivity() {
      return Sensitivity.PUBLIC;
    }
  }

  /**
   * What is served at a resource: a map of {@link #KIND} and {@link ResourceMapping#NAMESPACED}.
   */
  record KindMapping(ApiResource resource) implements FactKey {
    public static final String KIND = "kind";

    public static MapValue answer(String kind, boolean namespaced) {
      return MapValue.builder().put(KIND, kind).put(ResourceMapping.NAMESPACED, namespaced).build();
    }

    @Override
    public String describe() {
      return "the resource " + resource;
    }

    @Override
    public MapValue encode() {
      return MapValue.builder().put("type", "resource").putAll(resource.toValue()).build();
    }

    @Override
    public boolean readableBy(Tenant tenant) {
      return true;
    }

    @Override
    public Sensitivity sensitivity() {
      return Sensitivity.PUBLIC;
    }
  }

  /**
   * A lookup whose name, namespace or selector a policy computed, and so could have made of Secret
   * data. It has the answer of the plain key.
   *
   * @param subject what is looked up, in words that quote none of that
   */
  record Computed(FactKey plain, String subject) implements FactKey {
    @Override
    public String describe() {
      return subject;
    }

    @Override
    public MapValue encode() {
      return plain.encode();
    }

    @Override
    public boolean readableBy(Tenant tenant) {
      return plain.readableBy(tenant);
    }

    @Override
    public Sensitivity sensitivity() {
      Sensitivity own = plain.sensitivity();
      return new Sensitivity(true, own.inValue(), own.objectType());
    }
  }

  /** Asks the API server, for a reader to whom a cache that lags would give a wrong verdict. */
  record Uncached(FactKey plain) implements FactKey {
    @Override
    public String describe() {
      return "the current state of " + plain.describe();
    }

    @Override
    public MapValue encode() {
      return MapValue.builder().put("type", "uncached").put("of", plain.encode()).build();
    }

    @Override
    public boolean readableBy(Tenant tenant) {
      return plain.readableBy(tenant);
    }

    @Override
    public Sensitivity sensitivity() {
      return plain.sensitivity();
    }
  }

  /** What the API server tells every user of itself: {@code /version}, or a page of discovery. */
  record ServerDocument(String path) implements FactKey {
    @Override
    public String describe() {
      return "the document " + path;
    }

    @Override
    public MapValue encode() {
      return MapValue.builder().put("type", "document").put("path", path).build();
    }

    @Override
    public boolean readableBy(Tenant tenant) {
      return true;
    }

    @Override
    public Sensitivity sensitivity() {
      return Sensitivity.PUBLIC;
    }
  }

  /** The answered SubjectAccessReview with this spec. */
  record Access(MapValue spec) implements FactKey {
    @Override
    public String describe() {
      return "an authorization check";
    }

    @Override
    public MapValue encode() {
      return MapValue.builder().put("type", "access").put("spec", spec).build();
    }

    @Override
    public boolean readableBy(Tenant tenant) {
      return tenant.owns(spec.at("resourceAttributes").at("namespace").text());
    }

    @Override
    public Sensitivity sensitivity() {
      return Sensitivity.KEY_MAY_HOLD_SECRET;
    }
  }
}
