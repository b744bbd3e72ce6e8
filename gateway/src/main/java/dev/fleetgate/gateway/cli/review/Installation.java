package dev.fleetgate.gateway.cli.review;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import dev.fleetgate.gateway.facts.snapshot.ValueDigests;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.registry.Lookup;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A bundle's objects, placed in one cluster's resources and namespaces. For one thread. */
final class Installation {
  private final ClusterReads cluster;
  private final ServedKinds kinds;
  private final ReviewOptions options;

  /** By the position of an item in the bundle. */
  private final Map<Integer, Submission> submissions = new HashMap<>();

  private final Map<Integer, Submission> createdNamespaces = new HashMap<>();
  private final Map<Integer, Submission> earlierDuplicates = new HashMap<>();

  /** By kind, namespace and name. Of two with one name the later stays, as with kubectl. */
  private final Map<ObjectId.GroupKind, Table<String, String, Submission>> applied =
      new HashMap<>();

  Installation(InputBundle bundle, ClusterReads cluster, ReviewOptions options, Problems warnings)
      throws CannotRunException {
    this.cluster = cluster;
    this.kinds = new ServedKinds(bundle, cluster);
    this.options = options;
    for (int i = 0; i < bundle.items().size(); i++) {
      if (bundle.items().get(i) instanceof InputBundle.ToApply object) {
        Submission submission = place(object, kinds.mappingFor(object, warnings));
        submissions.put(i, submission);
        Submission earlier = add(submission);
        if (earlier != null) {
          earlierDuplicates.put(i, earlier);
          warnings.warn(
              object.location(), submission.id() + " is also defined at " + earlier.location());
        }
      }
    }
    for (int i = 0; i < bundle.items().size(); i++) {
      Submission submission = submissions.get(i);
      if (submission != null && needsNamespace(submission.id().namespace())) {
        Submission namespace = namespaceFor(submission);
        add(namespace);
        createdNamespaces.put(i, namespace);
      }
    }
  }

  private Submission place(InputBundle.ToApply object, Value mapping) {
    MapValue manifest = object.manifest();
    boolean namespaced = mapping.at(FactKey.ResourceMapping.NAMESPACED) == BoolValue.TRUE;
    boolean named = !StoredObjects.namespace(manifest).isEmpty();
    if (namespaced && !named) {
      Value namespace = new StringValue(options.requester().namespace());
      manifest = StoredObjects.withMetadata(manifest, "namespace", namespace);
    } else if (!namespaced && manifest.at("metadata") instanceof MapValue metadata) {
      // Charts often put a namespace on everything, and the API server drops it.
      manifest = manifest.with("metadata", metadata.without("namespace"));
    }
    String plural = mapping.at(FactKey.ResourceMapping.PLURAL).text();
    return new Submission(object.location(), manifest, plural, options.requester(), "");
  }

  private @Nullable Submission add(Submission submission) {
    ObjectId id = submission.id();
    return id.name().isEmpty()
        ? null
        : applied
            .computeIfAbsent(id.kind(), unused -> HashBasedTable.create())
            .put(id.namespace(), id.name(), submission);
  }

  private boolean needsNamespace(String name) {
    return options.createsNamespace().test(name)
        && find(ObjectId.of(ObjectType.NAMESPACE, "", name)) == null
        && isMissing(name);
  }

  private boolean isMissing(String namespace) {
    return !namespace.isEmpty()
        && cluster.fact(FactKey.namespace(namespace)) instanceof Fact.Absent;
  }

  private Submission namespaceFor(Submission first) {
    MapValue metadata = MapValue.builder().put("name", first.id().namespace()).build();
    MapValue manifest =
        StoredObjects.normalize(MapValue.EMPTY.with("metadata", metadata), ObjectType.NAMESPACE);
    return new Submission(
        first.location(),
        manifest,
        "namespaces",
        options.requester(),
        ReviewResults.subjectOf(first.manifest()));
  }

  ServedKinds kinds() {
    return kinds;
  }

  /** The object at this position of the bundle, which must not be an AdmissionReview. */
  Submission at(int position) {
    return Objects.requireNonNull(submissions.get(position));
  }

  /** The Namespace that the installer creates, if this is the first object that needs it. */
  Optional<Submission> namespaceCreatedAt(int position) {
    return Optional.ofNullable(createdNamespaces.get(position));
  }

  Optional<Submission> earlierDuplicateOf(int position) {
    return Optional.ofNullable(earlierDuplicates.get(position));
  }

  @Nullable Submission find(ObjectId id) {
    Table<String, String, Submission> ofKind = applied.get(id.kind());
    return ofKind == null ? null : ofKind.get(id.namespace(), id.name());
  }

  /** An empty namespace stands for all. */
  Collection<Submission> list(ObjectType type, String namespace) {
    Table<String, String, Submission> ofKind = applied.get(ObjectId.GroupKind.of(type));
    if (ofKind == null) {
      return List.of();
    }
    return namespace.isEmpty() ? ofKind.values() : ofKind.row(namespace).values();
  }

  /** What the cluster holds under the object's name, in the object's version. */
  Lookup<Value> stored(Submission submission) {
    ObjectId id = submission.id();
    if (options.assumeNew() || id.name().isEmpty()) {
      return new Lookup.Absent<>();
    }
    ObjectType type = submission.type();
    Lookup<Value> stored = cluster.lookUp(new FactKey.Named(type, id.namespace(), id.name()));
    if (stored instanceof Lookup.Found<Value> found) {
      return readable((MapValue) found.value(), submission);
    }
    if (stored instanceof Lookup.Unavailable) {
      return isMissing(id.namespace()) ? new Lookup.Absent<>() : stored;
    }
    // The bundle's CRD may add the version, and a snapshot holds an object in only one.
    for (ObjectType other : kinds.otherVersions(type)) {
      if (cluster.lookUp(new FactKey.Named(other, id.namespace(), id.name()))
          instanceof Lookup.Found<Value> found) {
        Fact converted = kinds.convert((MapValue) found.value(), type);
        return converted instanceof Fact.Found object
            ? readable((MapValue) object.value(), submission)
            : withoutAccess(((Fact.Unavailable) converted).cause());
      }
    }
    return stored;
  }

  static @Nullable MapValue found(Lookup<Value> stored) {
    return stored instanceof Lookup.Found<Value> found ? (MapValue) found.value() : null;
  }

  private static Lookup<Value> readable(MapValue stored, Submission submission) {
    // A Secret is the one kind that is applied without a look at its old values.
    if (submission.type().equals(ObjectType.SECRET)) {
      return new Lookup.Found<>(stored);
    }
    MapValue restored = ValueDigests.restore(stored, submission.manifest());
    return UnreadObjects.isPartlyWithheld(restored)
        ? withoutAccess("the snapshot withholds a part of it")
        : new Lookup.Found<>(restored);
  }

  private static Lookup<Value> withoutAccess(String cause) {
    return new Lookup.Unavailable<>(cause, Duration.ZERO, true);
  }
}
