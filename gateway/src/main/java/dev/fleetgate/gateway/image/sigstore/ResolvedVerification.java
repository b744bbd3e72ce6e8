package dev.fleetgate.gateway.image.sigstore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot;
import dev.fleetgate.gateway.image.sigstore.verify.LayerVerifier;
import dev.fleetgate.gateway.image.sigstore.verify.Services;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.image.ImageKey;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.signature.ImageVerification;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A verification with all that can change while its policy does not. It is what the cache knows, so
 * a changed key or trusted root is a new question.
 *
 * @param signer the verifier's, except that a key has been read from its Secret
 * @param roots those of the sources that {@link TrustedRoots#follows}
 */
record ResolvedVerification(
    ImageVerification key, Signer signer, Map<TrustSource, TrustedRoot> roots) implements ImageKey {

  /** The registry is asked only about the repository of the signatures. */
  @Override
  public ImageReference image() {
    return key.location();
  }

  @Override
  public RegistryAccess access() {
    return key.access();
  }

  @Override
  public String describe() {
    return key.describe();
  }

  @Override
  public MapValue encode() {
    return key.encode();
  }

  /** Made of strings that have been hashed before, and of none that is large. */
  Object identity() {
    Verifier verifier = key.verifier();
    boolean fromSecret = verifier.signer() instanceof Signer.SecretKey;
    if (roots.isEmpty() && !fromSecret) {
      return verifier.fingerprint();
    }
    List<String> parts = new ArrayList<>(2 + roots.size());
    parts.add(verifier.fingerprint());
    if (fromSecret && signer instanceof Signer.Key read) {
      parts.add(Hashing.sha256().hashString(read.pem(), UTF_8).toString());
    }
    roots.values().forEach(root -> parts.add(root.fingerprint()));
    return parts;
  }

  /** It parses, and throws {@link IllegalArgumentException} at a malformed key or root. */
  LayerVerifier layerVerifier(Instant now) {
    Verifier verifier = key.verifier();
    verifier
        .problem()
        .ifPresent(
            problem -> {
              throw new IllegalArgumentException(problem);
            });
    signer.validate();
    return new LayerVerifier(verifier, signer, Services.of(verifier, this::root), now);
  }

  private TrustedRoot root(TrustSource source) {
    if (source instanceof TrustSource.Inline inline) {
      return TrustedRoot.ofPem(inline.pem());
    }
    return source instanceof TrustSource.Document document
        ? TrustedRoot.parse(document.json())
        : Objects.requireNonNull(roots.get(source));
  }
}
