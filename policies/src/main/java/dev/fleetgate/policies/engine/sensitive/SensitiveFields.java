package dev.fleetgate.policies.engine.sensitive;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.FieldMask;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.SecretValues;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Sensitivity;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.RequiredAccess;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where Secret data may be under one cluster's policies. A mutator counts whatever its mode,
 * operations, label selectors and conditions, since an object keeps a value when those change. Safe
 * on any thread.
 */
public final class SensitiveFields {
  private static final int MAX_PLACES = 4096;
  private static final GroupResource SECRETS = GroupResource.of(ObjectType.SECRET);
  private static final List<GroupResource> EVENTS =
      List.of(new GroupResource("", "events"), new GroupResource("events.k8s.io", "events"));

  /** Where an object's other fields are repeated or quoted. */
  private static final FieldMask REPEATS =
      FieldMask.of("status")
          .union(FieldMask.of("metadata", "managedFields"))
          .union(
              FieldMask.of(
                  "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"));

  private static final FieldMask EVENT_TEXT = FieldMask.of("message").union(FieldMask.of("note"));
  private static final FieldMask CONDITIONS =
      FieldMask.of("status", "conditions", FieldMask.EACH, "message");

  /**
   * A mutator of the cluster.
   *
   * @param tenant the namespaces to which its set is confined; none if it is not
   */
  public record Writer(Mutator mutator, List<NameGlob> tenant) {
    private boolean mayWriteIn(@Nullable String namespace) {
      return namespace == null
          || tenant.isEmpty()
          || (!namespace.isEmpty() && NameGlob.anyMatches(tenant, namespace));
    }

    private FieldMask fieldsOf(Place place) {
      String namespace = place.namespace;
      boolean applies =
          mayWriteIn(namespace)
              && (namespace == null || namespace.isEmpty() || mutator.mayApplyIn(namespace))
              && mutator.matchRules().stream().anyMatch(place.resource::isIn);
      return applies ? mutator.computedFields() : FieldMask.NONE;
    }

    private boolean writesCustomResources() {
      return mutator.matchRules().stream()
          .flatMap(rule -> rule.groups().stream())
          .anyMatch(GroupResource::mayBeCustom);
    }
  }

  /** {@code namespace} is empty outside of any, and null for all of them and outside. */
  private record Place(GroupResource resource, @Nullable String namespace) {}

  private final List<Writer> writers;

  /** The writers that read Secret data from beyond the request's object. */
  private final List<Writer> copiers;

  /** Those whose objects an operator may copy into any field of the objects that it owns. */
  private final List<Writer> copiersForOperators;

  private final LoadingCache<Place, FieldMask> byPlace =
      CacheBuilder.newBuilder().maximumSize(MAX_PLACES).build(CacheLoader.from(this::fieldsOf));

  /** By identity: a cache gives the same list until the cluster changes it. */
  private final Cache<Value, Value> maskedLists = CacheBuilder.newBuilder().weakKeys().build();

  private SensitiveFields(List<Writer> writers, List<Writer> copiers) {
    this.writers = writers;
    this.copiers = copiers;
    this.copiersForOperators = copiers.stream().filter(Writer::writesCustomResources).toList();
  }

  public static SensitiveFields of(List<Writer> mutators) {
    List<Writer> writers =
        mutators.stream().filter(writer -> !writer.mutator.computedFields().isEmpty()).toList();
    SensitiveFields known = new SensitiveFields(writers, List.of());
    // What one mutator copies into a param or a Namespace, the next can copy out of it.
    while (true) {
      SensitiveFields before = known;
      List<Writer> copiers =
          writers.stream().filter(writer -> before.mayBeReadBy(writer.mutator)).toList();
      if (copiers.size() == known.copiers.size()) {
        return known;
      }
      known = new SensitiveFields(writers, copiers);
    }
  }

  /** Whether what the policy says of this request could quote Secret data. It is cheap. */
  public boolean mayBeQuoted(Policy policy, AdmissionRequest request) {
    return mayBeIn(request) || mayBeReadBy(policy);
  }

  /** Whether the request's objects, or its Namespace, could hold Secret data. */
  public boolean mayBeIn(AdmissionRequest request) {
    if (request.target().holdsSecret()) {
      return true;
    }
    return !copiers.isEmpty()
        && (!fieldsOf(request.object(), placeOf(request)).isEmpty()
            || !fieldsOf(request.oldObject(), placeOf(request)).isEmpty()
            || mayBeInNamespaces());
  }

  /**
   * Whether the fact could hold Secret data although the policy's requirements tell of none. The
   * policy's texts would then escape redaction. Every policy counts as reading Namespaces.
   */
  public boolean isUndeclared(FactKey key, Policy policy) {
    Sensitivity sensitivity = key.sensitivity();
    ObjectType type = sensitivity.objectType();
    return (sensitivity.inValue()
            || (type != null && !type.equals(ObjectType.NAMESPACE) && mayBeIn(type)))
        && !mayBeReadBy(policy);
  }

  private boolean mayBeReadBy(Policy policy) {
    Requirements needs = policy.requirements();
    return needs.seesSecrets()
        || (!copiers.isEmpty()
            && (mayBeInNamespaces()
                || needs.access().contains(RequiredAccess.CUSTOM_RESOURCES)
                || !needs.byResource().isEmpty()
                || needs.reads().stream()
                    .anyMatch(read -> !read.byProvider() && mayBeIn(read.type()))));
  }

  private boolean mayBeInNamespaces() {
    return !byPlace.getUnchecked(new Place(GroupResource.of(ObjectType.NAMESPACE), "")).isEmpty();
  }

  /** Whether any object of the type could hold Secret data. */
  private boolean mayBeIn(ObjectType type) {
    return type.equals(ObjectType.SECRET)
        || !copiersForOperators.isEmpty()
        || (!copiers.isEmpty()
            && !byPlace.getUnchecked(new Place(GroupResource.of(type), null)).isEmpty());
  }

  /** With placeholders in its objects. The same request if it can hold no Secret data. */
  public AdmissionRequest mask(AdmissionRequest request) {
    if (!mayBeIn(request)) {
      return request;
    }
    Place place = placeOf(request);
    boolean secret = request.target().holdsSecret();
    return request.mapObjects(object -> mask(object, place, secret));
  }

  /** A fact's value with placeholders. The same value if it can hold no Secret data. */
  public Value mask(FactKey key, Value value) {
    ObjectType type = key.sensitivity().objectType();
    if (type == null || !mayBeIn(type)) {
      return value;
    }
    if (!(value instanceof ListValue)) {
      return mask(type, value);
    }
    return maskedLists
        .asMap()
        .computeIfAbsent(value, list -> ListValue.from(list.items(), item -> mask(type, item)));
  }

  private Value mask(ObjectType type, Value value) {
    Place place = new Place(GroupResource.of(type), StoredObjects.namespace(value));
    return value instanceof MapValue object
        ? mask(object, place, type.equals(ObjectType.SECRET))
        : value;
  }

  private MapValue mask(MapValue object, Place place, boolean secret) {
    return Placeholders.put(
        secret ? SecretValues.blanked(object) : object, fieldsOf(object, place));
  }

  private static Place placeOf(AdmissionRequest request) {
    return new Place(
        GroupResource.of(request.target().resource()),
        request.namespaced() ? request.namespace() : "");
  }

  private FieldMask fieldsOf(Value object, Place place) {
    boolean owned = !object.at("metadata").at("ownerReferences").items().isEmpty();
    return owned && copiersForOperators.stream().anyMatch(each -> each.mayWriteIn(place.namespace))
        ? FieldMask.ALL
        : byPlace.getUnchecked(place);
  }

  private FieldMask fieldsOf(Place place) {
    FieldMask fields = written(place);
    if (!fields.isEmpty()) {
      return fields.union(REPEATS).union(quoted(place));
    }
    return quoted(place);
  }

  /** Controllers report the errors that they meet, and those can quote another object. */
  private FieldMask quoted(Place place) {
    if (EVENTS.stream().anyMatch(place.resource::mayBe)
        && copiers.stream().anyMatch(copier -> copier.mayWriteIn(place.namespace))) {
      return EVENT_TEXT;
    }
    return ControllerCopy.WORKLOADS.contains(place.resource)
            && !written(new Place(ControllerCopy.PODS, place.namespace)).isEmpty()
        ? CONDITIONS
        : FieldMask.NONE;
  }

  private FieldMask written(Place place) {
    FieldMask fields = writtenBy(copiers, place);
    for (ControllerCopy copy : ControllerCopy.ALL) {
      if (place.resource.mayBe(copy.target()) && !copy.source().equals(copy.target())) {
        fields = fields.union(copy.of(written(new Place(copy.source(), place.namespace))));
      }
    }
    if (!fields.isEmpty() || place.resource.equals(SECRETS)) {
      // Once the data is in the object, any mutator can repeat it in another field.
      fields = fields.union(writtenBy(writers, place));
    }
    for (ControllerCopy copy : ControllerCopy.ALL) {
      if (place.resource.equals(copy.target()) && copy.source().equals(copy.target())) {
        fields = fields.union(copy.of(fields));
      }
    }
    return fields;
  }

  private static FieldMask writtenBy(List<Writer> writers, Place place) {
    return writers.stream()
        .map(writer -> writer.fieldsOf(place))
        .reduce(FieldMask.NONE, FieldMask::union);
  }
}
