package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.NamedRegistries;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A ClusterImagePolicy, before it is linked.
 *
 * @param overall the Rego that judges what all authorities found; null if there is none
 * @param pinsOnlyPods whether a workload's template keeps its tags
 */
record ClusterImagePolicy(
    String name,
    ImageScope scope,
    boolean enforced,
    List<AuthoritySpec> authorities,
    ComplianceRule.@Nullable Source overall,
    RegoInputs inputs,
    boolean pinsOnlyPods,
    Location location)
    implements PolicyPart.Standalone {
  static final String KIND = "ClusterImagePolicy";

  private static final String PIN_DIGESTS = "fleetgate.dev/pin-digests";

  static ClusterImagePolicy read(Manifest manifest) {
    // A misspelt key would drop a requirement.
    Field spec = manifest.root().get("spec").strict();
    spec.keys("images", "authorities", "policy", "mode", "match");
    List<AuthoritySpec> authorities = new ArrayList<>();
    for (Field item : spec.get("authorities").nonEmptyList()) {
      authorities.add(AuthoritySpec.read(item, authorities.size(), manifest));
    }
    ImageScope scope = ImageScope.read(manifest.root().get("spec"));
    Field annotations = manifest.root().get("metadata").get("annotations");
    boolean onlyPods = annotations.get(PIN_DIGESTS).oneOf(List.of("All", "Pods")).equals("Pods");
    if (onlyPods && scope.resources().stream().noneMatch(each -> each.kind() == PodSpecKind.POD)) {
      annotations.get(PIN_DIGESTS).error("cannot be Pods, since match leaves Pods out");
    }
    return new ClusterImagePolicy(
        KIND + "/" + manifest.name(),
        scope,
        !spec.get("mode").oneOf(List.of("enforce", "warn")).equals("warn"),
        List.copyOf(authorities),
        ComplianceRule.read(spec.get("policy"), manifest),
        RegoInputs.read(spec.get("policy")),
        onlyPods,
        manifest.location());
  }

  NamedRegistries namedRegistries() {
    Stream<String> repositories =
        authorities.stream()
            .flatMap(authority -> Stream.ofNullable(authority.source().repository()))
            .map(ImageReference::name);
    return NamedRegistries.in(
        Stream.concat(scope.globs().stream().map(ImageGlob::text), repositories).toList());
  }

  /** Whether its verdict depends on what a tag points to. */
  boolean needsDigests() {
    return inputs.config()
        || !authorities.stream().allMatch(AuthoritySpec::isStatic)
        || scope.globs().stream().anyMatch(ImageGlob::namesDigest);
  }

  /** A policy that only warns changes nothing, and so cannot make a write wait for a registry. */
  boolean pins() {
    return enforced && needsDigests();
  }

  /** A Deployment whose ReplicaSet differs from its template creates new ones without end. */
  boolean pins(PodSpecKind kind, Value object) {
    return pins()
        && (kind == PodSpecKind.POD || !pinsOnlyPods)
        && !(kind == PodSpecKind.REPLICA_SET
            && object.at("metadata").at("ownerReferences").items().stream()
                .anyMatch(owner -> owner.at("controller") == BoolValue.TRUE));
  }

  /** For {@code configMapRef}. */
  @Override
  public Optional<ObjectType> paramType() {
    return Optional.of(PolicyControllerConfig.CONFIG_MAP);
  }

  @Override
  public Optional<Policy> link(LinkContext context) {
    ComplianceRule rule = overall == null ? null : overall.link(context);
    // A static authority decides without a lookup, so it is asked first.
    List<ImageAuthority> linked =
        authorities.stream()
            .sorted(Comparator.comparing(authority -> !authority.isStatic()))
            .map(authority -> authority.link(overall != null, context))
            .toList();
    return Optional.of(
        new AuthorityValidator(
            ImagePolicyMatch.of(this, context),
            linked,
            rule,
            context.purpose() == LinkContext.Purpose.ADMISSION));
  }
}
