package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.fact.FactReader;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the API server does to an object before each phase of admission. A manifest has its {@code
 * metadata.namespace} if, and only if, its kind is namespaced. {@code old} is the stored object for
 * an update, and null for a creation. Whatever the {@link FactReader} throws is passed on.
 */
public final class ApiServerSimulation {
  /** The types whose objects it reads. */
  public static final List<ObjectType> TYPES_READ =
      List.of(
          ClusterObjects.LIMIT_RANGE,
          ClusterObjects.SERVICE_ACCOUNT,
          ClusterObjects.PRIORITY_CLASS,
          ClusterObjects.RUNTIME_CLASS,
          ClusterObjects.STORAGE_CLASS,
          ClusterObjects.INGRESS_CLASS,
          ObjectType.CUSTOM_RESOURCE_DEFINITION);

  private final FactReader facts;
  private final ClusterObjects cluster;

  public ApiServerSimulation(FactReader facts) {
    this.facts = facts;
    this.cluster = new ClusterObjects(facts);
  }

  /** The object that mutating webhooks are sent. */
  public MapValue beforeMutation(MapValue manifest, @Nullable MapValue old)
      throws RejectedException {
    ObjectCodec codec = codec(manifest);
    return admit(old == null ? asNew(manifest) : Update.applied(manifest, old, codec), old, codec);
  }

  /**
   * The object that a webhook with {@code reinvocationPolicy: IfNeeded} is sent after its own
   * patch. It is called again only if the repeated plugins change the object.
   */
  public Optional<MapValue> beforeReinvocation(MapValue mutated, @Nullable MapValue old)
      throws RejectedException {
    ObjectCodec codec = codec(mutated);
    MapValue again = admit(mutated, old, codec);
    return again.equals(codec.decode(mutated)) ? Optional.empty() : Optional.of(again);
  }

  /** The object after the second call's patch. The plugins do not run a third time. */
  public MapValue afterReinvocation(MapValue mutated) throws RejectedException {
    return codec(mutated).decode(mutated);
  }

  /** The object that validating webhooks are sent, once mutation has had {@code sent}. */
  public MapValue beforeValidation(MapValue sent, MapValue mutated, @Nullable MapValue old)
      throws RejectedException {
    ObjectCodec codec = codec(sent);
    // After a webhook's patch, the API server decodes the object and runs its plugins once more.
    MapValue admitted = mutated.equals(sent) ? sent : admit(mutated, old, codec);
    MapValue object =
        codec.encode(
            old == null
                ? Creation.prepare(admitted, codec, facts.now())
                : Update.prepare(admitted, old, codec));
    String type = ObjectType.of(object).toString();
    if (old == null && type.equals("v1 Pod")) {
      PodCreation.validate(object);
      LimitRanger.validate(object, cluster);
    } else if (type.equals("v1 PersistentVolumeClaim")) {
      LimitRanger.validate(object, cluster);
    }
    return object;
  }

  /**
   * The object as policies would read it once it is created, without what admission adds. One that
   * cannot be decoded is left as it was written.
   */
  public MapValue stored(MapValue manifest) {
    ObjectCodec codec = codec(manifest);
    try {
      // Reading an object from etcd gives it defaults again, such as those of its status.
      return codec.decode(Creation.prepare(codec.decode(asNew(manifest)), codec, facts.now()));
    } catch (RejectedException reportedWhenItIsJudged) {
      return ObjectCodec.Unknown.withoutNulls(manifest);
    }
  }

  private MapValue admit(MapValue written, @Nullable MapValue old, ObjectCodec codec)
      throws RejectedException {
    MapValue object = codec.decode(written);
    return old == null ? new AdmissionPlugins(cluster).onCreate(object) : object;
  }

  private ObjectCodec codec(MapValue object) {
    return ObjectCodec.of(ObjectType.of(object), facts);
  }

  /** The output of {@code kubectl get} has these, and a new object cannot. */
  private static MapValue asNew(MapValue manifest) {
    return Edits.remove(
        manifest,
        "metadata.uid",
        "metadata.resourceVersion",
        "metadata.creationTimestamp",
        "metadata.deletionTimestamp",
        "metadata.deletionGracePeriodSeconds",
        "metadata.selfLink",
        "metadata.managedFields");
  }
}
