package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.MismatchMessages;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The images and workloads that a ClusterImagePolicy is for.
 *
 * @param resources any one must match
 */
record ImageScope(List<ImageGlob> globs, List<Resource> resources) {
  /** An item of {@code match}. */
  record Resource(PodSpecKind kind, String version, LabelSelector selector) {
    boolean covers(Target target) {
      return PodSpecKind.of(target).equals(Optional.of(kind))
          && (version.equals(MatchRule.ANY) || version.equals(target.resource().version()));
    }
  }

  static ImageScope read(Field spec) {
    List<Field> match = spec.get("match").list();
    return new ImageScope(
        spec.get("images").nonEmptyList().stream()
            .flatMap(image -> ImageGlob.read(image.keys("glob").get("glob")).stream())
            .toList(),
        match.isEmpty()
            ? Stream.of(PodSpecKind.values())
                .map(kind -> new Resource(kind, MatchRule.ANY, LabelSelector.EVERYTHING))
                .toList()
            : match.stream().flatMap(item -> resource(item).stream()).toList());
  }

  private static Optional<Resource> resource(Field item) {
    item.keys("group", "version", "resource", "selector");
    Optional<PodSpecKind> kind =
        PodSpecKind.of(item.get("group").string(), item.get("resource").string());
    String version = item.get("version").string();
    if (kind.isEmpty()) {
      item.warn(
          "matches nothing; its resource and group must be one of "
              + MismatchMessages.list(List.of(PodSpecKind.values())));
    } else if (version.isEmpty()) {
      item.warn("matches nothing without a version, which may be \"*\"");
    }
    LabelSelector selector = LabelSelector.read(item.get("selector"));
    return kind.map(known -> new Resource(known, version, selector));
  }

  List<MatchRule> matchRules() {
    return resources.stream()
        .map(Resource::kind)
        .distinct()
        .flatMap(PodSpecKind::matchRules)
        .toList();
  }

  boolean covers(Target target) {
    return resources.stream().anyMatch(resource -> resource.covers(target));
  }

  boolean selects(Target target, Value object) {
    Value labels = StoredObjects.labels(object);
    for (Resource resource : resources) {
      if (resource.covers(target) && resource.selector.matches(labels)) {
        return true;
      }
    }
    return false;
  }

  /** Without a lookup. If this is true, {@link #matches} has the last word. */
  boolean mayMatch(ImageReference image, Steps steps) {
    return globs.stream()
        .anyMatch(glob -> glob.matches(image, steps) || glob.needsDigestOf(image, steps));
  }

  /** Resolves a tag only if a glob names a digest. */
  boolean matches(ImageReference image, UnaryOperator<ImageReference> resolve, Steps steps) {
    return globs.stream().anyMatch(glob -> glob.matches(image, steps))
        || globs.stream()
            .anyMatch(
                glob ->
                    glob.needsDigestOf(image, steps) && glob.matches(resolve.apply(image), steps));
  }
}
