package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.gateway.facts.Plurals;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** The kinds that a cluster serves once the bundle's CRDs are applied. For one thread. */
final class ServedKinds {
  private final ClusterReads cluster;
  private final Map<ObjectId.GroupKind, Value> definitions = new HashMap<>();
  private final Map<String, Value> definitionsByName = new HashMap<>();
  private final Map<ObjectType, Fact> guessed = new HashMap<>();

  ServedKinds(InputBundle bundle, ClusterReads cluster) {
    this.cluster = cluster;
    for (InputBundle.Item item : bundle.items()) {
      if (item instanceof InputBundle.ToApply object
          && ObjectType.of(object.manifest()).equals(ObjectType.CUSTOM_RESOURCE_DEFINITION)) {
        Value spec = object.manifest().at("spec");
        String group = spec.at("group").text();
        definitions.put(new ObjectId.GroupKind(group, spec.at("names").at("kind").text()), spec);
        definitionsByName.put(spec.at("names").at("plural").text() + "." + group, spec);
      }
    }
  }

  Fact mapping(ObjectType type) {
    Value spec = definitions.get(ObjectId.GroupKind.of(type));
    Fact served =
        spec == null
            ? cluster.fact(new FactKey.ResourceMapping(type))
            : ifServed(spec, type.version(), "plural", FactKey.ResourceMapping::answer);
    return served instanceof Fact.Absent ? guessed.getOrDefault(type, served) : served;
  }

  Fact kind(FactKey.KindMapping key) {
    Value spec = definitionsByName.get(key.resource().toString());
    return spec == null
        ? cluster.fact(key)
        : ifServed(spec, key.resource().version(), "kind", FactKey.KindMapping::answer);
  }

  private static Fact ifServed(
      Value spec, String version, String name, BiFunction<String, Boolean, MapValue> answer) {
    boolean namespaced = !spec.at("scope").text().equals("Cluster");
    return versions(spec).contains(version)
        ? new Fact.Found(answer.apply(spec.at("names").at(name).text(), namespaced))
        : Fact.ABSENT;
  }

  /**
   * Where a manifest is sent. A kind that is not served gets a guess and a warning, because a
   * snapshot may lack its CRD, and an operator in the bundle may install one.
   */
  Value mappingFor(InputBundle.ToApply object, Problems warnings) throws CannotRunException {
    ObjectType type = ObjectType.of(object.manifest());
    Fact served = mapping(type);
    if (served instanceof Fact.Unavailable unavailable) {
      throw new CannotRunException(cluster.unavailable("the kind " + type, unavailable.cause()));
    }
    if (served instanceof Fact.Found found && !guessed.containsKey(type)) {
      return found.value();
    }
    String plural = Requester.guessPlural(type);
    MapValue guess =
        FactKey.ResourceMapping.answer(
            plural, !StoredObjects.namespace(object.manifest()).isEmpty());
    if (guessed.putIfAbsent(type, new Fact.Found(guess)) == null) {
      warnings.warn(
          object.location(),
          "%s does not serve %s; judged as if its resource were \"%s\""
              .formatted(cluster, type, plural));
    }
    return guess;
  }

  /** The other versions in which a custom kind is served. None if its CRD cannot be read. */
  List<ObjectType> otherVersions(ObjectType type) {
    return versions(specOf(type)).stream()
        .filter(version -> !version.equals(type.version()))
        .map(version -> ObjectType.of(type.group(), version, type.kind()))
        .toList();
  }

  /** The object in another version. Only a CRD without a conversion webhook allows that here. */
  Fact convert(MapValue object, ObjectType wanted) {
    ObjectType written = ObjectType.of(object);
    if (written.equals(wanted)) {
      return new Fact.Found(object);
    }
    Value spec = specOf(written);
    return spec.isNull() || spec.at("conversion").at("strategy").text().equals("Webhook")
        ? new Fact.Unavailable(
            "only the API server can convert " + written + " to " + wanted.apiVersion())
        : new Fact.Found(object.with("apiVersion", new StringValue(wanted.apiVersion())));
  }

  private Value specOf(ObjectType type) {
    Value own = definitions.get(ObjectId.GroupKind.of(type));
    if (own != null) {
      return own;
    }
    if (Plurals.isBuiltInGroup(type.group()) || !(mapping(type) instanceof Fact.Found served)) {
      return NullValue.NULL;
    }
    String plural = served.value().at(FactKey.ResourceMapping.PLURAL).text();
    FactKey key = new FactKey.SchemaOf(ApiResource.of(type.apiVersion(), plural)).lookup();
    return cluster.fact(key) instanceof Fact.Found found
        ? found.value().at("spec")
        : NullValue.NULL;
  }

  private static List<String> versions(Value spec) {
    return spec.at("versions").items().stream()
        .filter(version -> version.at("served") != BoolValue.FALSE)
        .map(version -> version.at("name").text())
        .toList();
  }
}
