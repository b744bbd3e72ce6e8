package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageManifest;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a ClusterImagePolicy's own Rego is given beside the authorities' findings. */
record RegoInputs(boolean config, boolean spec, boolean metadata, boolean type) {
  /** Registries nest an index in another, but no further. */
  private static final int MAX_INDEX_DEPTH = 4;

  static RegoInputs read(Field policy) {
    policy.keys(
        "type",
        "data",
        "configMapRef",
        "remote",
        "fetchConfigFile",
        "includeSpec",
        "includeObjectMeta",
        "includeTypeMeta");
    return new RegoInputs(
        policy.get("fetchConfigFile").flag(),
        policy.get("includeSpec").flag(),
        policy.get("includeObjectMeta").flag(),
        policy.get("includeTypeMeta").flag());
  }

  /**
   * Whether an update can change the verdict on an image that it leaves alone. One that scales
   * down, removes a finalizer or winds up a deletion is never held back.
   */
  boolean differ(Value old, Value object) {
    if (StoredObjects.isBeingDeleted(old)) {
      return false;
    }
    return (spec && !withoutReplicas(old).equals(withoutReplicas(object)))
        || (spec && replicas(object) > replicas(old))
        || (metadata
            && Stream.of("labels", "annotations")
                .anyMatch(
                    key -> !old.at("metadata").at(key).equals(object.at("metadata").at(key))));
  }

  private static Value withoutReplicas(Value object) {
    return object.at("spec") instanceof MapValue members
        ? members.without("replicas")
        : NullValue.NULL;
  }

  private static long replicas(Value object) {
    return object.at("spec").at("replicas") instanceof IntValue count ? count.value() : 1;
  }

  MapValue build(MapValue authorityMatches, MapValue configs, AdmissionRequest request) {
    MapValue.Builder input = MapValue.builder().put("authorityMatches", authorityMatches);
    if (config) {
      input.put("config", configs);
    }
    if (spec) {
      input.put("spec", request.object().at("spec"));
    }
    if (metadata) {
      input.put("metadata", request.object().at("metadata"));
    }
    if (type) {
      ObjectType of = request.target().type();
      input.put(
          "typemeta",
          MapValue.builder().put("kind", of.kind()).put("apiVersion", of.apiVersion()).build());
    }
    return input.build();
  }

  /** The image's configuration for each of its platforms; empty if a manifest is missing. */
  Optional<MapValue> configsOf(ImageReference image, RegistryAccess access, Evaluation evaluation) {
    MapValue.Builder byPlatform = MapValue.builder();
    return !config || collect(image, access, evaluation, 0, byPlatform)
        ? Optional.of(byPlatform.build())
        : Optional.empty();
  }

  private static boolean collect(
      ImageReference image,
      RegistryAccess access,
      Evaluation evaluation,
      int depth,
      MapValue.Builder byPlatform) {
    evaluation.steps().take(20);
    Value fact = depth > MAX_INDEX_DEPTH ? null : evaluation.read(new ImageManifest(image, access));
    if (fact == null) {
      return false;
    }
    ImageManifest.Content content = ImageManifest.Content.decode(fact);
    MapValue file = content.config();
    if (file != null) {
      byPlatform.put(platformOf(file), file);
    }
    List<Boolean> found = new ArrayList<>();
    evaluation.forEach(
        content.children(),
        child ->
            found.add(
                collect(
                    image.withDigest(child.at("digest").text()),
                    access,
                    evaluation,
                    depth + 1,
                    byPlatform)));
    return !found.contains(false);
  }

  /** Such as {@code linux/arm/v7}, or {@code windows/amd64:10.0.20348}. */
  private static String platformOf(Value file) {
    String version = file.at("os.version").text();
    return Stream.of("os", "architecture", "variant")
            .map(key -> file.at(key).text())
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining("/"))
        + (version.isEmpty() ? "" : ":" + version);
  }
}
