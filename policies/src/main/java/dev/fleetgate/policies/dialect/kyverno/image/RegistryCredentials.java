package dev.fleetgate.policies.dialect.kyverno.image;

import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.policy.LinkContext;
import java.util.List;

/** A policy's {@code imageRegistryCredentials} or {@code credentials}. */
public record RegistryCredentials(List<RegistryAccess.PullSecret> secrets, boolean insecure) {
  public static final RegistryCredentials NONE = new RegistryCredentials(List.of(), false);

  /** Where Kyverno's chart installs it, and so where its pull Secrets are. */
  private static final String KYVERNO = "kyverno";

  private static final List<String> PROVIDERS =
      List.of("default", "amazon", "azure", "google", "github");

  /** The namespace is empty for a cluster-wide policy. */
  public static RegistryCredentials read(Field field, String policyNamespace) {
    field.keys("secrets", "providers", "allowInsecureRegistry");
    for (Field provider : field.get("providers").list()) {
      if (!provider.oneOf(PROVIDERS).equals("default")) {
        provider.warn(
            "has no effect; give the gateway this login in its Docker config file, or through a"
                + " credential helper");
      }
    }
    return new RegistryCredentials(
        field.get("secrets").list().stream()
            .map(name -> readSecret(name, policyNamespace))
            .toList(),
        field.get("allowInsecureRegistry").flag());
  }

  /** {@code NAME} or {@code NAMESPACE/NAME}. */
  public static RegistryAccess.PullSecret readSecret(Field field, String policyNamespace) {
    String text = field.requiredString();
    int slash = text.indexOf('/');
    String otherwise = policyNamespace.isEmpty() ? KYVERNO : policyNamespace;
    String namespace = slash < 0 ? otherwise : text.substring(0, slash);
    String name = text.substring(slash + 1);
    try {
      checkSecret(namespace, name, policyNamespace);
    } catch (ImageException mistake) {
      field.error(String.valueOf(mistake.getMessage()));
    }
    return new RegistryAccess.PullSecret(namespace, name);
  }

  /** Throws {@link ImageException}. */
  static void checkSecret(String namespace, String name, String policyNamespace) {
    if (!KubernetesNames.isDnsLabel(namespace) || !KubernetesNames.isDnsSubdomain(name)) {
      throw new ImageException("no Secret can have this namespace and name");
    } else if (!policyNamespace.isEmpty() && !policyNamespace.equals(namespace)) {
      throw new ImageException(
          "a namespaced policy reads only inside its own namespace, \"" + policyNamespace + "\"");
    }
  }

  public ImageReader link(LinkContext context) {
    return new ImageReader(
        RegistryAccess.of(context).withSecrets(secrets).withInsecure(insecure), false, false);
  }
}
