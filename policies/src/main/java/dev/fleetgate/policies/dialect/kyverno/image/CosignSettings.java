package dev.fleetgate.policies.dialect.kyverno.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.io.BaseEncoding;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The settings of an attestor that Kyverno's two kinds of image policy spell differently. */
public final class CosignSettings {
  public static final List<String> HASHES = List.of("", "sha224", "sha256", "sha384", "sha512");
  public static final String NO_KMS =
      "Fleetgate uses no KMS key; export the public key with cosign public-key, and write that";
  public static final String NO_NOTARY = "Fleetgate verifies no Notary signatures";

  static final String IN_SECRET = "k8s://";

  /** Where {@code cosign generate-key-pair} puts the public key in a Secret. */
  private static final String PUBLIC_KEY = "cosign.pub";

  private static final Pattern KMS = Pattern.compile("\\s*(?:\\w+kms|hashivault)://");

  private CosignSettings() {}

  static boolean isKms(String key) {
    return KMS.matcher(key).lookingAt();
  }

  /** For {@code k8s://NAMESPACE/NAME}. Throws {@link ImageException}. */
  public static Signer.SecretKey secretKey(String url, String policyNamespace) {
    List<String> parts = Splitter.on('/').splitToList(url.strip().substring(IN_SECRET.length()));
    if (parts.size() != 2) {
      throw new ImageException("a key's Secret is written k8s://NAMESPACE/NAME");
    }
    RegistryCredentials.checkSecret(parts.get(0), parts.get(1), policyNamespace);
    return new Signer.SecretKey(parts.get(0), parts.get(1), PUBLIC_KEY);
  }

  public static boolean isInSecret(String key) {
    return key.strip().startsWith(IN_SECRET);
  }

  public static Signer ofCertificate(String certificate, String chain) {
    return certificate.isEmpty()
        ? new Signer.IssuedBy(chain)
        : new Signer.Certificate(decoded(certificate), chain);
  }

  /** Kyverno also takes a certificate's PEM text in base64. */
  private static String decoded(String certificate) {
    String text = CharMatcher.whitespace().removeFrom(certificate);
    BaseEncoding base64 = BaseEncoding.base64();
    return base64.canDecode(text) ? new String(base64.decode(text), UTF_8) : certificate;
  }

  /** Throws {@link ImageException}. */
  public static Verifier.Hash hash(String name) {
    if (!HASHES.contains(name)) {
      throw new ImageException("invalid signature algorithm provided " + Excerpts.shorten(name));
    }
    // Kyverno's CRD fills in sha256, so that name does not tell that the author chose it.
    return name.isEmpty() || name.equals("sha256")
        ? Verifier.Hash.DEFAULT
        : Verifier.Hash.valueOf(Ascii.toUpperCase(name));
  }

  public static TrustSource inlineOr(Value pem, TrustSource otherwise) {
    return pem.text().isEmpty() ? otherwise : new TrustSource.Inline(pem.text());
  }

  public static @Nullable TrustSource timestamps(Value chain) {
    return chain.text().isEmpty() ? null : new TrustSource.Inline(chain.text());
  }

  public static Map<String, String> texts(Value map) {
    Map<String, String> texts = new HashMap<>();
    if (map instanceof MapValue members) {
      members.forEach(
          (key, value) ->
              texts.put(key, value instanceof StringValue ? value.text() : Json.text(value)));
    }
    return texts;
  }
}
