package dev.fleetgate.gateway.registration.webhooks;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSortedSet;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Optional;
import java.util.Set;

/**
 * Which of a cluster's policies its API server was seen to enforce by itself.
 *
 * <p>The validating configuration lists their digests in an annotation. It is written together with
 * the webhooks, so it tells a restarted gateway and the other replicas what the webhooks rely on.
 * It is there, if only empty, for as long as the cluster may hold native objects.
 *
 * @param others the policies whose requests must still fail closed
 * @param undecided CEL for the further requests that must, since an exemption may cover them
 *     through an owner, which a native policy cannot read
 */
public record NativeCoverage(Set<String> digests, PolicyIndex others, String undecided) {
  static final String ANNOTATION = "fleetgate.dev/native";

  public NativeCoverage {
    digests = ImmutableSortedSet.copyOf(digests);
  }

  MapValue annotate(MapValue configuration) {
    MapValue annotations = (MapValue) configuration.at("metadata").at("annotations");
    return StoredObjects.withMetadata(
        configuration,
        "annotations",
        annotations.with(ANNOTATION, new StringValue(String.join(",", digests))));
  }

  static MapValue withoutAnnotation(MapValue configuration) {
    return configuration.at("metadata").at("annotations") instanceof MapValue annotations
        ? StoredObjects.withMetadata(configuration, "annotations", annotations.without(ANNOTATION))
        : configuration;
  }

  /** Empty if the configuration lacks the annotation. */
  static Optional<Set<String>> digestsIn(Value configuration) {
    Value list = configuration.at("metadata").at("annotations").at(ANNOTATION);
    return list.isNull()
        ? Optional.empty()
        : Optional.of(Set.copyOf(Splitter.on(',').omitEmptyStrings().splitToList(list.text())));
  }
}
