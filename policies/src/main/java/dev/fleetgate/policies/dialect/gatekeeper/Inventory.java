package dev.fleetgate.policies.dialect.gatekeeper;

import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Lists;
import dev.fleetgate.policies.language.rego.RegoProgram;
import dev.fleetgate.policies.language.rego.eval.RegoCache;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.value.FieldProjection;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.InventoryLists;
import dev.fleetgate.policies.spi.policy.Read;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Lays the calling cluster's synced objects out as {@code data.inventory}. Safe on any thread. */
final class Inventory {
  private static final String NAMESPACED = InventoryDocument.NAMESPACED;
  private static final String CLUSTER = InventoryDocument.CLUSTER;

  private record View(String cluster, List<ObjectType> types) {}

  private final List<ObjectType> synced;
  private final NamespaceExclusions exclusions;
  private final List<NameGlob> tenant;

  /**
   * What each cluster was last given, and the indexes over it. Both are only starting points: a
   * part is reused if its objects are the very ones at hand. Soft, as they outlive those objects.
   */
  private final Cache<View, InventoryDocument> documents =
      CacheBuilder.newBuilder().softValues().build();

  private final LoadingCache<String, RegoCache> indexes =
      CacheBuilder.newBuilder().softValues().build(CacheLoader.from(RegoCache::new));

  Inventory(List<ObjectType> synced, NamespaceExclusions exclusions, List<NameGlob> tenant) {
    this.synced = synced;
    this.exclusions = exclusions;
    this.tenant = tenant;
  }

  /**
   * The synced types under {@code inventory.cluster[version][kind]} or {@code
   * .namespace[name][version][kind]}.
   */
  List<ObjectType> reachableBy(List<Optional<String>> path) {
    Optional<String> scope = segment(path, 1);
    if (scope.isEmpty()) {
      return synced;
    }
    int version = scope.get().equals(NAMESPACED) ? 3 : 2;
    return synced.stream()
        .filter(type -> scope.get().equals(NAMESPACED) || scope.get().equals(CLUSTER))
        .filter(type -> segment(path, version).orElse(type.apiVersion()).equals(type.apiVersion()))
        .filter(type -> segment(path, version + 1).orElse(type.kind()).equals(type.kind()))
        .toList();
  }

  /** What the program can read of a type's objects, which lie under one scope or the other. */
  static Read readOf(ObjectType type, RegoProgram program) {
    // Their cache is whole in any case, so a record may as well say so.
    if (type.equals(ObjectType.NAMESPACE)) {
      return Read.all(type);
    }
    String any = FieldProjection.ANY;
    return Read.all(
        type,
        program
            .fieldsReadAt(List.of(NAMESPACED, any, type.apiVersion(), type.kind(), any))
            .union(program.fieldsReadAt(List.of(CLUSTER, type.apiVersion(), type.kind(), any))));
  }

  boolean isHiddenFromTenant(List<Optional<String>> path) {
    return !tenant.isEmpty() && segment(path, 1).equals(Optional.of(CLUSTER));
  }

  private static Optional<String> segment(List<Optional<String>> path, int index) {
    return index < path.size() ? path.get(index) : Optional.empty();
  }

  /** The inventory, with just these types in it, and at least their fields. */
  MapValue document(List<Read> reads, Evaluation evaluation) {
    List<Value> lists = new ArrayList<>();
    evaluation.forEach(reads, read -> lists.addAll(InventoryLists.read(evaluation, read, tenant)));
    View view = new View(evaluation.cluster(), Lists.transform(reads, Read::type));
    InventoryDocument last = documents.getIfPresent(view);
    InventoryDocument current =
        requireNonNullElse(last, InventoryDocument.EMPTY)
            .with(lists, this::isVisible, evaluation.steps());
    if (!current.equals(last)) {
      documents.put(view, current);
    }
    return current.value();
  }

  RegoCache indexes(Evaluation evaluation) {
    return indexes.getUnchecked(evaluation.cluster());
  }

  /**
   * Gatekeeper drops what is being deleted. A Namespace stays, or its clean-up would be misjudged.
   */
  private boolean isVisible(ObjectType type, Value object) {
    String namespace =
        NamespaceExclusions.namespaceOf(type, object, StoredObjects.namespace(object));
    return (type.equals(ObjectType.NAMESPACE) || !StoredObjects.isBeingDeleted(object))
        && !exclusions.excludes(GatekeeperProcess.SYNC, namespace)
        && (tenant.isEmpty() || (!namespace.isEmpty() && NameGlob.anyMatches(tenant, namespace)));
  }
}
