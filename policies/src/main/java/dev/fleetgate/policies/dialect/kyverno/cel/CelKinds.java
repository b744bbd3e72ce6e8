package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.List;

/** Reads the kinds of {@code policies.kyverno.io} that act on a request. */
public final class CelKinds {
  public static final String GROUP = "policies.kyverno.io";

  private CelKinds() {}

  /** A ValidatingPolicy or a NamespacedValidatingPolicy. */
  public static List<PolicyPart> validating(Manifest manifest) {
    return CelValidator.read(checked(manifest));
  }

  /** A MutatingPolicy or a NamespacedMutatingPolicy. */
  public static List<PolicyPart> mutating(Manifest manifest) {
    return CelMutator.read(checked(manifest));
  }

  /** An ImageValidatingPolicy or a NamespacedImageValidatingPolicy. */
  public static List<PolicyPart> imageValidating(Manifest manifest) {
    return ImagePolicy.read(checked(manifest));
  }

  public static List<PolicyPart> exception(Manifest manifest) {
    return CelException.read(checked(manifest));
  }

  /** All served versions of a kind have the same fields. */
  private static Manifest checked(Manifest manifest) {
    List<String> versions =
        manifest.type().kind().startsWith("Namespaced")
            ? List.of("v1", "v1beta1")
            : List.of("v1", "v1beta1", "v1alpha1");
    Field root = manifest.root().keys("apiVersion", "kind", "metadata", "spec", "status");
    if (!versions.contains(manifest.type().version())) {
      root.get("apiVersion").oneOf(versions.stream().map(each -> GROUP + "/" + each).toList());
    }
    return manifest;
  }
}
