package dev.fleetgate.policies.simulation;

import com.google.common.primitives.Ints;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.patch.BuiltInSchemas;
import dev.fleetgate.policies.model.patch.Schema;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.FactReader;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How the API server reads and writes the objects of one type. */
sealed interface ObjectCodec permits ObjectCodec.BuiltIn, ObjectCodec.Unknown, CustomResourceCodec {
  /** Reads an object from a request, with its defaults. */
  MapValue decode(MapValue object) throws RejectedException;

  /** Writes an object that the API server has changed. It gets no further defaults. */
  default MapValue encode(MapValue object) throws RejectedException {
    return object;
  }

  /** Whether only the {@code status} subresource can write an object's status. */
  boolean protectsStatus();

  /** What merges its lists by key; null if they are replaced whole. */
  default @Nullable Schema mergeSchema() {
    return null;
  }

  static ObjectCodec of(ObjectType type, FactReader facts) {
    Optional<Schema> schema = BuiltInSchemas.load().find(type);
    if (schema.isPresent()) {
      return GoField.covers(schema.get())
          ? new BuiltIn(schema.get(), BuiltIn.isNewer(facts))
          : new Unknown();
    }
    // A custom resource's group has a dot.
    Value served =
        type.group().contains(".") ? facts.read(new FactKey.ResourceMapping(type)) : null;
    if (served == null) {
      return new Unknown();
    }
    String name = served.at(FactKey.ResourceMapping.PLURAL).text() + "." + type.group();
    Value definition =
        facts.read(new FactKey.Named(ObjectType.CUSTOM_RESOURCE_DEFINITION, "", name));
    List<Value> versions =
        definition == null ? List.of() : Edits.get(definition, "spec.versions").items();
    for (Value version : versions) {
      if (version.at("name").text().equals(type.version())) {
        return new CustomResourceCodec(version);
      }
    }
    return new Unknown();
  }

  /**
   * A stable kind of Kubernetes' own.
   *
   * @param newerCluster the cluster may know fields that the schema lacks, so they are kept
   */
  record BuiltIn(Schema schema, boolean newerCluster) implements ObjectCodec {
    private static final int MINOR_VERSION_OF_SCHEMAS = 34;

    private static boolean isNewer(FactReader facts) {
      Value version = facts.read(new FactKey.ServerDocument("/version"));
      // Managed clusters say "35+".
      String minor = version == null ? "" : version.at("minor").text().replace("+", "");
      return Objects.requireNonNullElse(Ints.tryParse(minor), 0) > MINOR_VERSION_OF_SCHEMAS;
    }

    @Override
    public MapValue decode(MapValue object) throws RejectedException {
      return GoRoundTrip.withDefaults(object, schema, newerCluster);
    }

    @Override
    public MapValue encode(MapValue object) throws RejectedException {
      return GoRoundTrip.withoutDefaults(object, schema, newerCluster);
    }

    /** A kubelet registers its Node with a status. */
    @Override
    public boolean protectsStatus() {
      return !schema.typeName().equals("core.v1.Node");
    }

    @Override
    public Schema mergeSchema() {
      return schema;
    }
  }

  /** A kind without a known schema. It only loses its null members, which templates often leave. */
  record Unknown() implements ObjectCodec {
    @Override
    public MapValue decode(MapValue object) {
      return withoutNulls(object);
    }

    @Override
    public boolean protectsStatus() {
      return false;
    }

    static MapValue withoutNulls(MapValue map) {
      MapValue.Builder kept = MapValue.builder();
      map.filter(member -> !member.isNull()).forEach((key, member) -> kept.put(key, clean(member)));
      return kept.build();
    }

    private static Value clean(Value value) {
      if (value instanceof ListValue list) {
        return ListValue.from(list.items(), Unknown::clean);
      }
      return value instanceof MapValue map ? withoutNulls(map) : value;
    }
  }
}
