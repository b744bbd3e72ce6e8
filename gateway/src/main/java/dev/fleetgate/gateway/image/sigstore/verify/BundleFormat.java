package dev.fleetgate.gateway.image.sigstore.verify;

import dev.fleetgate.gateway.image.sigstore.trust.ProtoJson;
import dev.fleetgate.policies.model.value.Value;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Reads a Sigstore bundle of version 0.1 to 0.3. */
final class BundleFormat {
  private static final String PREFIX = "application/vnd.dev.sigstore.bundle";
  private static final Map<String, Integer> VERSIONS =
      Map.of(
          PREFIX + "+json;version=0.1", 1,
          PREFIX + "+json;version=0.2", 2,
          PREFIX + "+json;version=0.3", 3,
          PREFIX + ".v0.3+json", 3);

  private BundleFormat() {}

  /** The digest is that of the artifact, such as {@code sha256:…}. */
  static SignedContent read(byte[] json, String digest) {
    Value bundle = ProtoJson.parse(json, "the bundle");
    int version = VERSIONS.getOrDefault(bundle.at("mediaType").text(), 0);
    Rejection.unless(version > 0, "the bundle's version is unknown");
    Value material = bundle.at("verificationMaterial");
    Value envelope = bundle.at("dsseEnvelope");
    Value message = bundle.at("messageSignature");
    Rejection.unless(
        envelope.isNull() != message.isNull(), "the bundle needs an envelope or else a signature");
    List<Value> signatures = envelope.at("signatures").items();
    Rejection.unless(
        envelope.isNull() || signatures.size() == 1, "its envelope must have one signature");
    return new SignedContent(
        envelope.isNull() ? artifact(message, digest) : Content.Envelope.of(envelope, null),
        ProtoJson.bytes(envelope.isNull() ? message.at("signature") : signatures.get(0).at("sig")),
        certificates(material),
        material.at("tlogEntries").items().stream().map(each -> entry(each, version)).toList(),
        material.at("timestampVerificationData").at("rfc3161Timestamps").items().stream()
            .map(each -> ProtoJson.bytes(each.at("signedTimestamp")))
            .toList());
  }

  private static Content artifact(Value message, String digest) {
    Rejection.unless(digest.startsWith("sha256:"), "it signs a digest that is not SHA-256");
    byte[] sha256 = HexFormat.of().parseHex(digest.substring("sha256:".length()));
    Value stated = message.at("messageDigest");
    Rejection.unless(
        stated.isNull() || Arrays.equals(ProtoJson.bytes(stated.at("digest")), sha256),
        Claims.OTHER_IMAGE);
    return new Content.Artifact(sha256);
  }

  private static List<X509Certificate> certificates(Value material) {
    if (!material.at("certificate").isNull()) {
      return List.of(ProtoJson.certificate(material.at("certificate")));
    }
    List<X509Certificate> chain = ProtoJson.certificates(material.at("x509CertificateChain"));
    Rejection.unless(
        chain.stream()
            .skip(1)
            .noneMatch(
                link -> link.getSubjectX500Principal().equals(link.getIssuerX500Principal())),
        "the bundle brings a root certificate of its own");
    return chain;
  }

  private static LogEntry entry(Value entry, int version) {
    byte[] promise = ProtoJson.bytes(entry.at("inclusionPromise").at("signedEntryTimestamp"));
    Value proof = entry.at("inclusionProof");
    String checkpoint = proof.at("checkpoint").at("envelope").text();
    Rejection.unless(
        version == 1 ? promise.length > 0 : !checkpoint.isEmpty(),
        "a log entry lacks the proof that the bundle's version requires");
    return new LogEntry(
        ProtoJson.bytes(entry.at("logId").at("keyId")),
        ProtoJson.count(entry.at("logIndex")),
        ProtoJson.count(entry.at("integratedTime")),
        ProtoJson.bytes(entry.at("canonicalizedBody")),
        promise,
        checkpoint.isEmpty()
            ? null
            : new LogEntry.Proof(
                ProtoJson.count(proof.at("logIndex")),
                ProtoJson.count(proof.at("treeSize")),
                ProtoJson.bytes(proof.at("rootHash")),
                proof.at("hashes").items().stream().map(ProtoJson::bytes).toList(),
                checkpoint));
  }
}
