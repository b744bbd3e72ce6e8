package dev.fleetgate.policies.dialect.sigstore;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.signature.ImageVerification;
import dev.fleetgate.policies.spi.signature.Verification;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An authority's {@code source}.
 *
 * @param repository null if the signatures are beside the image
 * @param pullSecrets by their names in the workload's namespace
 */
record SignatureSource(
    @Nullable ImageReference repository, List<String> pullSecrets, String tagPrefix) {
  static SignatureSource read(Field list) {
    List<Field> items = list.list();
    if (items.isEmpty()) {
      return new SignatureSource(null, List.of(), "");
    } else if (items.size() > 1) {
      list.error("may have only one item");
    }
    Field source = items.get(0).keys("oci", "signaturePullSecrets", "tagPrefix");
    String oci = source.get("oci").string();
    // A name that has a tag or digest already does not parse with another tag.
    ImageReference repository =
        ImageReference.parse(oci + ":tag").filter(unused -> oci.contains("/")).orElse(null);
    if (repository == null && !oci.isEmpty()) {
      source.get("oci").error("must be a repository, such as registry.example.com/signatures");
    }
    return new SignatureSource(
        repository,
        source.get("signaturePullSecrets").list().stream()
            .map(secret -> secret.keys("name").get("name").requiredString())
            .toList(),
        source.get("tagPrefix").string());
  }

  Verification verify(
      ImageReference image, RegistryAccess access, Verifier verifier, Evaluation evaluation) {
    RegistryAccess own = accessIn(evaluation.request().namespace(), access);
    return Verification.of(
        evaluation.read(
            new ImageVerification(image, requireNonNullElse(repository, image), own, verifier)));
  }

  Requirements requirements(RegistryAccess access, Verifier verifier) {
    return ImageVerification.requirements(accessIn("", access), verifier.signer());
  }

  private RegistryAccess accessIn(String namespace, RegistryAccess access) {
    return pullSecrets.isEmpty()
        ? access
        : access.withSecrets(
            pullSecrets.stream()
                .map(name -> new RegistryAccess.PullSecret(namespace, name))
                .toList());
  }
}
