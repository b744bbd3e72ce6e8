package dev.fleetgate.gateway.cli.review;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A cluster's facts with a bundle applied over them. For one thread. */
final class BundleFacts implements FactView {
  private static final int MAX_LISTS = 1000;

  /** The order in which a cluster lists objects. */
  private static final Comparator<Value> ORDER =
      Comparator.comparing(StoredObjects::namespace).thenComparing(StoredObjects::name);

  private final ClusterReads cluster;
  private final Installation installation;
  private final BiFunction<Submission, FactView, MapValue> apply;
  private final IdentityHashMap<Submission, MapValue> objects = new IdentityHashMap<>();

  /** Policies keep what they derive from a list for as long as they are given the same one. */
  private final Cache<FactKey, Fact> lists =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MAX_LISTS).build();

  /**
   * @param apply gives an object as it would be stored. It is called with this view, and only for
   *     objects that something reads.
   */
  BundleFacts(
      ClusterReads cluster,
      Installation installation,
      BiFunction<Submission, FactView, MapValue> apply) {
    this.cluster = cluster;
    this.installation = installation;
    this.apply = apply;
  }

  MapValue applied(Submission submission) {
    MapValue object = objects.get(submission);
    if (object == null) {
      object = apply.apply(submission, this);
      objects.put(submission, object);
    }
    return object;
  }

  @Override
  public Fact fact(FactKey asked) {
    FactKey key = plain(asked);
    if (key instanceof FactKey.Named named) {
      Fact own = named(named);
      return own instanceof Fact.Absent ? cluster.fact(key) : own;
    }
    if (key instanceof FactKey.Selected selected) {
      Fact list = lists.getIfPresent(key);
      if (list == null) {
        list = over(cluster.fact(key), selected);
        lists.put(key, list);
      }
      return list;
    }
    if (key instanceof FactKey.ResourceMapping mapping) {
      return installation.kinds().mapping(mapping.type());
    }
    return key instanceof FactKey.KindMapping mapping
        ? installation.kinds().kind(mapping)
        : cluster.fact(key);
  }

  @Override
  public Fact ofBundleAlone(FactKey asked) {
    FactKey key = plain(asked);
    if (key instanceof FactKey.Selected selected) {
      return over(Fact.ABSENT, selected);
    }
    return key instanceof FactKey.Named named ? named(named) : Fact.ABSENT;
  }

  private static FactKey plain(FactKey key) {
    if (key instanceof FactKey.Uncached uncached) {
      return plain(uncached.plain());
    }
    return key instanceof FactKey.Computed computed ? plain(computed.plain()) : key.lookup();
  }

  private Fact named(FactKey.Named key) {
    Submission own = installation.find(ObjectId.of(key.type(), key.namespace(), key.name()));
    return own == null ? Fact.ABSENT : inVersion(own, key.type());
  }

  private Fact inVersion(Submission own, ObjectType type) {
    ServedKinds kinds = installation.kinds();
    return kinds.mapping(type) instanceof Fact.Absent
        ? Fact.ABSENT
        : kinds.convert(applied(own), type);
  }

  private Fact over(Fact stored, FactKey.Selected key) {
    Collection<Submission> own = installation.list(key.type(), key.namespace());
    if (own.isEmpty() || stored instanceof Fact.Unavailable) {
      return stored;
    }
    List<Value> merged = new ArrayList<>();
    // The bundle's form replaces the stored one even if the selector no longer matches it.
    items(stored).stream()
        .filter(object -> installation.find(idOf(object, key)) == null)
        .forEach(merged::add);
    for (Submission submission : own) {
      Fact object = inVersion(submission, key.type());
      if (object instanceof Fact.Unavailable) {
        return object;
      }
      if (object instanceof Fact.Found found
          && key.selector().matches(StoredObjects.labels(found.value()))) {
        merged.add(found.value());
      }
    }
    merged.sort(ORDER);
    return listOf(merged);
  }

  /**
   * What an object meets when it is sent: everything else is applied, but it is not.
   *
   * @param previous what its name stands for until then; null for nothing
   * @param owners the objects from which controllers made it
   */
  FactView before(Submission self, @Nullable MapValue previous, List<MapValue> owners) {
    return new Before(self, previous, owners, OwnKind.WITHOUT_SELF);
  }

  FactView before(Submission self, @Nullable MapValue previous, OwnKind list) {
    return new Before(self, previous, List.of(), list);
  }

  /** What an object finds in a list of its own kind. */
  enum OwnKind {
    /** The cluster's objects alone. */
    STORED,
    /** The bundle's too, but for the object itself. */
    WITHOUT_SELF,
    /** The whole bundle's too. */
    APPLIED
  }

  private final class Before implements FactView {
    private final MapValue manifest;
    private final ObjectId self;
    private final @Nullable MapValue previous;
    private final List<MapValue> owners;
    private final OwnKind ownKind;

    Before(Submission self, @Nullable MapValue previous, List<MapValue> owners, OwnKind ownKind) {
      this.ownKind = ownKind;
      this.manifest = self.manifest();
      this.self = self.id();
      this.previous = previous;
      this.owners = owners;
    }

    @Override
    public Fact fact(FactKey asked) {
      FactKey key = plain(asked);
      if (key instanceof FactKey.Named named) {
        ObjectId id = ObjectId.of(named.type(), named.namespace(), named.name());
        if (id.equals(self)) {
          return previousAs(named.type());
        }
        for (MapValue owner : owners) {
          if (ObjectId.of(owner).equals(id)) {
            return installation.kinds().convert(owner, named.type());
          }
        }
      }
      Fact applied = BundleFacts.this.fact(key);
      if (!(key instanceof FactKey.Selected list) || !isOwnKind(list)) {
        return applied;
      }
      return switch (ownKind) {
        case STORED -> cluster.fact(key);
        case WITHOUT_SELF -> withoutSelf(applied, list);
        case APPLIED -> applied;
      };
    }

    private boolean isOwnKind(FactKey.Selected list) {
      return ObjectId.GroupKind.of(list.type()).equals(self.kind());
    }

    @Override
    public Fact ofBundleAlone(FactKey key) {
      Fact applied = BundleFacts.this.ofBundleAlone(key);
      return plain(key) instanceof FactKey.Selected list ? withoutSelf(applied, list) : applied;
    }

    private Fact previousAs(ObjectType type) {
      ServedKinds kinds = installation.kinds();
      return previous == null || kinds.mapping(type) instanceof Fact.Absent
          ? Fact.ABSENT
          : kinds.convert(previous, type);
    }

    private Fact withoutSelf(Fact applied, FactKey.Selected key) {
      if (applied instanceof Fact.Unavailable
          || !isOwnKind(key)
          || !(key.namespace().isEmpty() || key.namespace().equals(self.namespace()))) {
        return applied;
      }
      int position = Collections.binarySearch(items(applied), manifest, ORDER);
      if (position < 0 && previous == null) {
        return applied;
      }
      List<Value> objects = new ArrayList<>(items(applied));
      if (position >= 0) {
        objects.remove(position);
      }
      if (previousAs(key.type()) instanceof Fact.Found old
          && key.selector().matches(StoredObjects.labels(old.value()))) {
        objects.add(position >= 0 ? position : -position - 1, old.value());
      }
      return listOf(objects);
    }
  }

  private static ObjectId idOf(Value object, FactKey.Selected key) {
    return ObjectId.of(key.type(), StoredObjects.namespace(object), StoredObjects.name(object));
  }

  private static List<Value> items(Fact list) {
    return list instanceof Fact.Found found ? found.value().items() : List.of();
  }

  private static Fact listOf(List<Value> objects) {
    return objects.isEmpty() ? Fact.ABSENT : new Fact.Found(ListValue.copyOf(objects));
  }
}
