package dev.fleetgate.policies.model.kubernetes;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.ReadLog;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The request inside an AdmissionReview. Strings that it lacks are empty, and objects JSON null.
 *
 * @param raw the request as it came, for the members that only policies read
 * @param stored true if it comes from {@link #ofStored}, which no review can claim
 */
public record AdmissionRequest(
    String uid,
    Target target,
    String namespace,
    String name,
    Value object,
    Value oldObject,
    MapValue raw,
    boolean stored) {

  private static final String STORED_UID = "00000000-0000-0000-0000-000000000000";
  private static final MapValue NO_USER =
      MapValue.builder()
          .put("groups", ListValue.ofStrings(List.of("system:authenticated")))
          .build();
  private static final MapValue CREATE_OPTIONS =
      MapValue.builder().put("kind", "CreateOptions").put("apiVersion", "meta.k8s.io/v1").build();

  /** A live request. */
  public AdmissionRequest(
      String uid,
      Target target,
      String namespace,
      String name,
      Value object,
      Value oldObject,
      MapValue raw) {
    this(uid, target, namespace, name, object, oldObject, raw, false);
  }

  /**
   * The request by which an audit evaluates a stored object: its creation, by no user. The object
   * must have its apiVersion and kind.
   */
  public static AdmissionRequest ofStored(MapValue object, ApiResource resource) {
    ObjectType type = ObjectType.of(object);
    String name = StoredObjects.name(object);
    String namespace = resource.isNamespaces() ? name : StoredObjects.namespace(object);
    MapValue kind = type.toValue();
    MapValue collection = resource.toValue();
    MapValue raw =
        MapValue.builder()
            .put("uid", STORED_UID)
            .put("kind", kind)
            .put("resource", collection)
            .put("requestKind", kind)
            .put("requestResource", collection)
            .putUnlessEmpty("name", name)
            .putUnlessEmpty("namespace", namespace)
            .put("operation", Operation.CREATE.name())
            .put("userInfo", NO_USER)
            .put("object", object)
            .put("oldObject", NullValue.NULL)
            .put("dryRun", false)
            .put("options", CREATE_OPTIONS)
            .build();
    Target target = new Target(Operation.CREATE, type, resource, resource, "");
    return new AdmissionRequest(
        STORED_UID, target, namespace, name, object, NullValue.NULL, raw, true);
  }

  /** True for a request inside a namespace. A request for a Namespace itself is not. */
  public boolean namespaced() {
    return !namespace.isEmpty() && !target.resource().isNamespaces();
  }

  /** Its object; or, where it has none, as on DELETE, its old object. */
  public Value latestObject() {
    return object.isNull() ? oldObject : object;
  }

  public String username() {
    return raw.at("userInfo").at("username").text();
  }

  public boolean dryRun() {
    return raw.at("dryRun") == BoolValue.TRUE;
  }

  /** The request that would create the old object. */
  public AdmissionRequest asCreationOfOld() {
    Target creation =
        new Target(
            Operation.CREATE,
            target.type(),
            target.resource(),
            target.requestResource(),
            target.subResource());
    MapValue changed = raw.with("operation", new StringValue(Operation.CREATE.name()));
    return new AdmissionRequest(
        uid, creation, namespace, name, oldObject, NullValue.NULL, changed, stored);
  }

  /** A copy with both objects changed, also in {@link #raw}. */
  public AdmissionRequest mapObjects(UnaryOperator<MapValue> change) {
    return withObjects(
        object instanceof MapValue map ? change.apply(map) : object,
        oldObject instanceof MapValue map ? change.apply(map) : oldObject);
  }

  /** An equal request, with what is read of its objects noted in the log. */
  public AdmissionRequest watchedBy(ReadLog log) {
    return withObjects(
        object.isNull() ? object : log.watchParts("object", object),
        oldObject.isNull() ? oldObject : log.watchParts("oldObject", oldObject));
  }

  private AdmissionRequest withObjects(Value changed, Value changedOld) {
    MapValue rest = changed.isNull() ? raw : raw.with("object", changed);
    MapValue whole = changedOld.isNull() ? rest : rest.with("oldObject", changedOld);
    return new AdmissionRequest(uid, target, namespace, name, changed, changedOld, whole, stored);
  }

  public AdmissionRequest withObject(Value changed) {
    return new AdmissionRequest(uid, target, namespace, name, changed, oldObject, raw, stored);
  }

  public AdmissionRequest withoutNamespace() {
    return new AdmissionRequest(uid, target, "", name, object, oldObject, raw, stored);
  }

  public AdmissionRequest withRaw(MapValue changed) {
    return new AdmissionRequest(uid, target, namespace, name, object, oldObject, changed, stored);
  }
}
