package dev.fleetgate.gateway.image.sigstore.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.image.sigstore.trust.ProtoJson;
import dev.fleetgate.gateway.image.sigstore.trust.SignatureCheck;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.signature.PemText;
import dev.fleetgate.policies.spi.signature.Verifier.Hash;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks that a log entry records this very signature, by this signer, over this content. */
final class LogBodies {
  private static final Map<String, Hash> HASHES =
      Map.of(
          "sha256", Hash.SHA256,
          "SHA2_256", Hash.SHA256,
          "sha384", Hash.SHA384,
          "SHA2_384", Hash.SHA384,
          "sha512", Hash.SHA512,
          "SHA2_512", Hash.SHA512);

  private final SignedContent signed;
  private final PublicKey key;
  private final @Nullable X509Certificate certificate;

  /** The certificate is null unless the signer is known by it alone. */
  LogBodies(SignedContent signed, PublicKey key, @Nullable X509Certificate certificate) {
    this.signed = signed;
    this.key = key;
    this.certificate = certificate;
  }

  void verify(LogEntry entry) {
    Value body = ProtoJson.parse(entry.body(), "its log entry");
    Value spec = body.at("spec");
    boolean matches =
        switch (body.at("kind").text() + " " + body.at("apiVersion").text()) {
          case "hashedrekord 0.0.1", "rekord 0.0.1" -> hashedRekord(spec);
          case "hashedrekord 0.0.2" -> hashedRekordV2(spec.at("hashedRekordV002"));
          case "dsse 0.0.1" -> dsse(spec);
          case "dsse 0.0.2" -> dsseV2(spec.at("dsseV002"));
          case "intoto 0.0.1" -> inToto(spec);
          case "intoto 0.0.2" -> inTotoV2(spec.at("content"));
          default -> throw new Rejection("its log entry is of an unknown kind");
        };
    Rejection.unless(matches, "its log entry records another signature");
  }

  private boolean hashedRekord(Value spec) {
    Value signature = spec.at("signature");
    return isDigest(spec.at("data").at("hash"), signed.content()::digest)
        && isSignature(signature.at("content"))
        && isSignerInPem(signature.at("publicKey").at("content"));
  }

  private boolean hashedRekordV2(Value spec) {
    return isDigest(spec.at("data"), signed.content()::digest) && isV2(spec.at("signature"));
  }

  private boolean dsse(Value spec) {
    return isPayload(spec.at("payloadHash"))
        && spec.at("signatures").items().stream()
            .anyMatch(
                each -> isSignature(each.at("signature")) && isSignerInPem(each.at("verifier")));
  }

  private boolean dsseV2(Value spec) {
    return isPayload(spec.at("payloadHash"))
        && spec.at("signatures").items().stream().anyMatch(this::isV2);
  }

  /** It names no signature, but the digest of the whole envelope covers that. */
  private boolean inToto(Value spec) {
    byte[] layer = signed.content() instanceof Content.Envelope envelope ? envelope.layer() : null;
    return layer != null
        && isDigest(spec.at("content").at("hash"), hash -> SignatureCheck.digest(hash, layer))
        && isSignerInPem(spec.at("publicKey"));
  }

  /** Its signatures are in base64 twice. */
  private boolean inTotoV2(Value content) {
    return isPayload(content.at("payloadHash"))
        && content.at("envelope").at("signatures").items().stream()
            .anyMatch(
                each ->
                    isSignature(new StringValue(decode(each.at("sig"))))
                        && isSignerInPem(each.at("publicKey")));
  }

  private boolean isV2(Value signature) {
    Value verifier = signature.at("verifier");
    Value logged = verifier.at("x509Certificate");
    return isSignature(signature.at("content"))
        && (logged.isNull()
            ? isSigner(PemText.publicKey(ProtoJson.bytes(verifier.at("publicKey").at("rawBytes"))))
            : isSigner(ProtoJson.certificate(logged)));
  }

  private boolean isPayload(Value digest) {
    return signed.content() instanceof Content.Envelope envelope
        && isDigest(digest, hash -> SignatureCheck.digest(hash, envelope.payload()));
  }

  /** Rekor v1 has a {@code value} in hex, and v2 a {@code digest} in base64. */
  private static boolean isDigest(Value logged, Function<Hash, byte[]> actual) {
    Hash hash = HASHES.get(logged.at("algorithm").text());
    byte[] digest = hash == null ? new byte[0] : actual.apply(hash);
    return digest.length > 0
        && (logged.at("value").text().equals(HexFormat.of().formatHex(digest))
            || Arrays.equals(ProtoJson.bytes(logged.at("digest")), digest));
  }

  private boolean isSignature(Value base64) {
    return Arrays.equals(ProtoJson.bytes(base64), signed.signature());
  }

  private boolean isSignerInPem(Value base64) {
    String pem = decode(base64);
    return pem.contains("CERTIFICATE-----")
        ? isSigner(PemText.certificates(pem).get(0))
        : isSigner(PemText.publicKeys(pem).get(0));
  }

  private boolean isSigner(X509Certificate logged) {
    return certificate == null ? isSigner(logged.getPublicKey()) : certificate.equals(logged);
  }

  private boolean isSigner(PublicKey logged) {
    return certificate == null && Arrays.equals(logged.getEncoded(), key.getEncoded());
  }

  private static String decode(Value base64) {
    return new String(ProtoJson.bytes(base64), UTF_8);
  }
}
