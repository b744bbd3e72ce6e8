package dev.fleetgate.gateway.facts;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.Lookup;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.Selection;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The providers of what a cluster itself can tell. The registry times and bounds their lookups. */
final class ClusterFacts {
  private static final int STEPS_PER_OBJECT = 5;

  /**
   * By identity, for as long as a cache holds the list: an unchanged selection is the same value.
   */
  private static final LoadingCache<List<Value>, ListValue> LISTS =
      CacheBuilder.newBuilder().weakKeys().build(CacheLoader.from(ListValue::copyOf));

  private final Cluster<Value> cluster;

  private ClusterFacts(Cluster<Value> cluster) {
    this.cluster = cluster;
  }

  static FactRouter of(Cluster<Value> cluster) {
    ClusterFacts facts = new ClusterFacts(cluster);
    return FactRouter.EMPTY
        .with(FactKey.Named.class, facts.new ObjectProvider())
        .with(FactKey.Selected.class, facts.new ListProvider())
        .with(FactKey.ResourceMapping.class, facts.new MappingProvider())
        .with(FactKey.KindMapping.class, facts.new KindProvider())
        .with(
            FactKey.ServerDocument.class,
            (key, arrival) -> cluster.fetchDocument(key.path(), Json::parse, arrival))
        .with(FactKey.Access.class, new AccessReviews(cluster));
  }

  private final class ObjectProvider implements FactProvider<FactKey.Named> {
    @Override
    public Future<Lookup<Value>> fetch(FactKey.Named key, long arrival) {
      return absentWithNamespace(
          cluster.fetchObject(ValueDecoder.kind(key.type()), key.namespace(), key.name(), arrival),
          key.namespace(),
          arrival);
    }

    @Override
    public @Nullable Fact cached(FactKey.Named key, Steps steps) {
      Value object =
          cluster.cachedObject(ValueDecoder.kind(key.type()), key.namespace(), key.name());
      return object == null ? null : new Fact.Found(object);
    }

    @Override
    public Object failureGroup(FactKey.Named key) {
      return key.type();
    }
  }

  private final class ListProvider implements FactProvider<FactKey.Selected> {
    @Override
    public Future<Lookup<Value>> fetch(FactKey.Selected key, long arrival) {
      return absentWithNamespace(
          converted(
              cluster.fetchObjects(selection(key, Steps.unlimited()), arrival), ListValue::copyOf),
          key.namespace(),
          arrival);
    }

    @Override
    public @Nullable Fact cached(FactKey.Selected key, Steps steps) {
      List<Value> objects = cluster.cachedObjects(selection(key, steps));
      return objects == null ? null : new Fact.Found(LISTS.getUnchecked(objects));
    }

    @Override
    public boolean isKnownAbsent(FactKey.Selected key) {
      return cluster.isKnownEmpty(selection(key, Steps.unlimited()));
    }

    @Override
    public Object failureGroup(FactKey.Selected key) {
      return key.type();
    }
  }

  private final class MappingProvider implements FactProvider<FactKey.ResourceMapping> {
    @Override
    public Future<Lookup<Value>> fetch(FactKey.ResourceMapping key, long arrival) {
      return converted(
          cluster.fetchResource(ValueDecoder.kind(key.type()), arrival), ClusterFacts::describe);
    }

    @Override
    public @Nullable Fact cached(FactKey.ResourceMapping key, Steps steps) {
      ResourceEndpoint resource = cluster.cachedResource(ValueDecoder.kind(key.type()));
      return resource == null ? null : new Fact.Found(describe(resource));
    }

    @Override
    public Object failureGroup(FactKey.ResourceMapping key) {
      return key.type();
    }
  }

  private final class KindProvider implements FactProvider<FactKey.KindMapping> {
    @Override
    public Future<Lookup<Value>> fetch(FactKey.KindMapping key, long arrival) {
      ApiResource resource = key.resource();
      return converted(
          cluster.fetchKind(resource.apiVersion(), resource.resource(), arrival),
          ClusterFacts::kindOf);
    }

    @Override
    public @Nullable Fact cached(FactKey.KindMapping key, Steps steps) {
      ResourceEndpoint served =
          cluster.cachedKind(key.resource().apiVersion(), key.resource().resource());
      return served == null ? null : new Fact.Found(kindOf(served));
    }

    @Override
    public Object failureGroup(FactKey.KindMapping key) {
      return key.resource();
    }
  }

  /**
   * A Role cannot exist before its namespace, and is deleted along with the objects that it covers.
   * So a 403 there means that there is nothing to read, and must not keep a namespace from ending.
   */
  private Future<Lookup<Value>> absentWithNamespace(
      Future<Lookup<Value>> pending, String namespace, long arrival) {
    return pending.compose(
        lookup -> {
          if (!lookup.isForbidden() || namespace.isEmpty()) {
            return Future.succeededFuture(lookup);
          }
          Value cached = cluster.cachedObject(GroupVersionKind.NAMESPACE, "", namespace);
          if (cached != null && !StoredObjects.isBeingDeleted(cached)) {
            return Future.succeededFuture(lookup);
          }
          return cluster
              .fetchObject(GroupVersionKind.NAMESPACE, "", namespace, arrival)
              .map(found -> isGoneOrGoing(found) ? new Lookup.Absent<>() : lookup);
        });
  }

  private static boolean isGoneOrGoing(Lookup<Value> namespace) {
    return namespace instanceof Lookup.Absent
        || (namespace instanceof Lookup.Found<Value> found
            && StoredObjects.isBeingDeleted(found.value()));
  }

  private static <V> Future<Lookup<Value>> converted(
      Future<Lookup<V>> pending, Function<V, Value> convert) {
    return pending.map(
        lookup -> {
          if (lookup instanceof Lookup.Found<V> found) {
            return new Lookup.Found<>(convert.apply(found.value()));
          }
          return lookup instanceof Lookup.Unavailable<V> unavailable
              ? unavailable.cast()
              : new Lookup.Absent<>();
        });
  }

  private static Selection<Value> selection(FactKey.Selected key, Steps steps) {
    return new Selection<>(
        ValueDecoder.kind(key.type()),
        key.namespace(),
        key.selector().query(),
        object -> {
          boolean all = key.selector().isEmpty();
          steps.take(all ? 1 : STEPS_PER_OBJECT);
          return all || key.selector().matches(StoredObjects.labels(object));
        },
        ValueProjection.of(key.fields()));
  }

  private static Value describe(ResourceEndpoint resource) {
    return FactKey.ResourceMapping.answer(resource.plural(), resource.namespaced());
  }

  private static Value kindOf(ResourceEndpoint resource) {
    return FactKey.KindMapping.answer(resource.kind().kind(), resource.namespaced());
  }
}
