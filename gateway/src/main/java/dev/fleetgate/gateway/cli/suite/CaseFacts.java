package dev.fleetgate.gateway.cli.suite;

import dev.fleetgate.gateway.cli.review.Requester;
import dev.fleetgate.gateway.facts.FactProviders;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.BuiltInPlurals;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.BuiltInKinds;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.Lookup;
import dev.fleetgate.registry.ResourceEndpoint;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A case's inventory, as the cluster that its policies see. Every namespace exists. */
final class CaseFacts implements Facts {
  private static final FactProviders PROVIDERS = new FactProviders();

  private final List<MapValue> objects;
  private final FactRouter router;

  CaseFacts(List<MapValue> objects) {
    this.objects = objects;
    Lookup<Value> noAuthorizer = new Lookup.Unavailable<>("a test has no authorizer");
    Lookup<Value> noServer = new Lookup.Unavailable<>("a test has no API server");
    FactRouter own =
        FactRouter.EMPTY
            .with(FactKey.Named.class, (key, arrival) -> answer(object(key)))
            .with(FactKey.Selected.class, (key, arrival) -> answer(list(key)))
            .with(FactKey.ResourceMapping.class, (key, arrival) -> answer(mapping(key)))
            .with(FactKey.KindMapping.class, (key, arrival) -> answer(kindAt(key.resource())))
            .with(FactKey.ServerDocument.class, (key, arrival) -> Future.succeededFuture(noServer))
            .with(FactKey.Access.class, (key, arrival) -> Future.succeededFuture(noAuthorizer));
    this.router = PROVIDERS.forTest(own, objects);
  }

  @Override
  public Fact get(FactKey key, Steps steps) {
    return router.fetch(key, System.nanoTime()).result();
  }

  private static Future<Lookup<Value>> answer(Optional<? extends Value> value) {
    return Future.succeededFuture(
        value.<Lookup<Value>>map(Lookup.Found::new).orElseGet(Lookup.Absent::new));
  }

  private Optional<MapValue> object(FactKey.Named key) {
    boolean isNamespace = key.type().equals(ObjectType.NAMESPACE);
    return within(key.type(), key.namespace())
        .filter(object -> StoredObjects.name(object).equals(key.name()))
        .findFirst()
        .or(() -> isNamespace ? Optional.of(bareNamespace(key)) : Optional.empty());
  }

  private Optional<MapValue> mapping(FactKey.ResourceMapping key) {
    return resource(key.type())
        .map(resource -> FactKey.ResourceMapping.answer(resource.plural(), resource.namespaced()));
  }

  /** A built-in kind, or one of which the inventory has the definition or an object. */
  private Optional<MapValue> kindAt(ApiResource resource) {
    Stream<MapValue> defined =
        ofType(ObjectType.CUSTOM_RESOURCE_DEFINITION)
            .filter(definition -> StoredObjects.name(definition).equals(resource.toString()))
            .map(definition -> definition.at("spec"))
            .map(
                spec ->
                    FactKey.KindMapping.answer(
                        spec.at("names").at("kind").text(),
                        !spec.at("scope").text().equals("Cluster")));
    Stream<MapValue> known =
        Stream.concat(
                BuiltInPlurals.typeOf(resource).stream(), objects.stream().map(ObjectType::of))
            .filter(type -> type.apiVersion().equals(resource.apiVersion()))
            .flatMap(type -> resource(type).stream())
            .filter(served -> served.plural().equals(resource.resource()))
            .map(served -> FactKey.KindMapping.answer(served.kind().kind(), served.namespaced()));
    return Stream.concat(defined, known).findFirst();
  }

  /** A built-in kind, or one of which the inventory has an object. */
  Optional<ResourceEndpoint> resource(ObjectType type) {
    GroupVersionKind kind = new GroupVersionKind(type.apiVersion(), type.kind());
    Optional<Boolean> namespaced =
        ofType(type).findFirst().map(object -> !StoredObjects.namespace(object).isEmpty());
    String plural = Requester.guessPlural(type);
    return BuiltInKinds.find(kind)
        .or(() -> namespaced.map(scope -> new ResourceEndpoint(kind, plural, scope)));
  }

  private Stream<MapValue> ofType(ObjectType type) {
    return objects.stream().filter(object -> ObjectType.of(object).equals(type));
  }

  /** An object that names no namespace is in each. */
  private Stream<MapValue> within(ObjectType type, String namespace) {
    return ofType(type)
        .filter(
            object ->
                StoredObjects.namespace(object).isEmpty()
                    || StoredObjects.namespace(object).equals(namespace));
  }

  private Optional<ListValue> list(FactKey.Selected key) {
    List<MapValue> sorted =
        (key.namespace().isEmpty() ? ofType(key.type()) : within(key.type(), key.namespace()))
            .filter(object -> key.selector().matches(StoredObjects.labels(object)))
            .sorted(
                Comparator.comparing(StoredObjects::namespace).thenComparing(StoredObjects::name))
            .toList();
    return sorted.isEmpty() ? Optional.empty() : Optional.of(ListValue.copyOf(sorted));
  }

  private static MapValue bareNamespace(FactKey.Named key) {
    MapValue bare = StoredObjects.normalize(MapValue.EMPTY, key.type());
    return StoredObjects.withNameLabel(
        StoredObjects.withMetadata(bare, "name", new StringValue(key.name())));
  }
}
