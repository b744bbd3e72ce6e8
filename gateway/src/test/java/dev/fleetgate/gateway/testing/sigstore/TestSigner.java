package dev.fleetgate.gateway.testing.sigstore;

import static dev.fleetgate.gateway.testing.sigstore.TestKeys.base64;
import static dev.fleetgate.gateway.testing.sigstore.TestKeys.json;
import static dev.fleetgate.gateway.testing.sigstore.TestKeys.sha256;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import dev.fleetgate.gateway.image.sigstore.verify.Claims;
import dev.fleetgate.gateway.image.sigstore.verify.Layer;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import java.security.KeyPair;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Signs images as cosign does. Its settings hold for all later signatures. */
public final class TestSigner {
  public enum Format {
    LEGACY,
    BUNDLE
  }

  private static final String PAYLOAD_TYPE = "application/vnd.in-toto+json";
  private static final String COSIGN = "dev.sigstore.cosign/";

  private final KeyPair keys;
  private final byte @Nullable [] certificate;
  private String hash = "SHA256";
  private MapValue annotations = MapValue.EMPTY;
  private @Nullable TestSigstore log;
  private @Nullable TestSigstore stamper;
  private boolean inTotoEntries;
  private Duration delay = Duration.ofSeconds(1);

  private TestSigner(KeyPair keys, byte @Nullable [] certificate) {
    this.keys = keys;
    this.certificate = certificate;
  }

  /** With a new ECDSA key, and no log. */
  public static TestSigner withKey() {
    return withKey(TestKeys.ecdsa());
  }

  public static TestSigner withKey(KeyPair keys) {
    return new TestSigner(keys, null);
  }

  /** With a certificate of the instance, and in its log. The subject is a URL or an address. */
  public static TestSigner keyless(TestSigstore sigstore, String subject, String issuer) {
    KeyPair keys = TestKeys.ecdsa();
    return new TestSigner(keys, sigstore.issue(keys, subject, issuer)).loggingTo(sigstore);
  }

  public TestSigner loggingTo(@Nullable TestSigstore sigstore) {
    log = sigstore;
    return this;
  }

  public TestSigner stampedBy(TestSigstore sigstore) {
    stamper = sigstore;
    return this;
  }

  /** How long after the issue of certificates it is logged and stamped. */
  public TestSigner after(Duration time) {
    delay = time;
    return this;
  }

  /** Logs legacy attestations as older versions of cosign did. */
  public TestSigner withInTotoEntries() {
    inTotoEntries = true;
    return this;
  }

  public TestSigner hashing(String algorithm) {
    hash = algorithm;
    return this;
  }

  public TestSigner annotating(String name, String value) {
    annotations = annotations.with(name, new StringValue(value));
    return this;
  }

  public String publicKeyPem() {
    return TestKeys.pem(keys);
  }

  public String certificatePem() {
    return TestKeys.pem("CERTIFICATE", Objects.requireNonNull(certificate));
  }

  public TestSignature sign(Format format, String digest) {
    if (format == Format.BUNDLE) {
      return attest(format, digest, Claims.SIGNATURE_TYPE, "{}");
    }
    byte[] payload =
        Json.bytes(
            json(
                """
                {"critical": {"identity": {"docker-reference": "app"},
                              "image": {"docker-manifest-digest": "%s"},
                              "type": "cosign container image signature"}, "optional": %s}""",
                digest, Json.text(annotations)));
    byte[] signature = TestKeys.sign(keys, hash, payload);
    MapValue body =
        json(
            """
            {"apiVersion": "0.0.1", "kind": "hashedrekord", "spec": {
              "data": {"hash": {"algorithm": "sha256", "value": "%s"}},
              "signature": {"content": "%s", "publicKey": {"content": "%s"}}}}""",
            sha256(payload), base64(signature), signerInLog());
    return new TestSignature(
        Layer.Kind.LEGACY_SIGNATURE, payload, legacy(base64(signature), body, signature).build());
  }

  /** The predicate is JSON. */
  public TestSignature attest(Format format, String digest, String type, String predicate) {
    byte[] statement =
        Json.bytes(
            json(
                """
                {"_type": "https://in-toto.io/Statement/v1", "predicateType": "%s", "predicate": %s,
                 "subject": [{"name": "app", "digest": {"sha256": "%s"}, "annotations": %s}]}""",
                type, predicate, digest.substring("sha256:".length()), Json.text(annotations)));
    String header =
        "DSSEv1 %s %s %s ".formatted(PAYLOAD_TYPE.length(), PAYLOAD_TYPE, statement.length);
    byte[] signature = TestKeys.sign(keys, hash, Bytes.concat(header.getBytes(UTF_8), statement));
    MapValue envelope =
        json(
            "{\"payloadType\": \"%s\", \"payload\": \"%s\", \"signatures\": [{\"sig\": \"%s\"}]}",
            PAYLOAD_TYPE, base64(statement), base64(signature));
    byte[] layer = Json.bytes(envelope);
    MapValue body =
        json(
            """
            {"apiVersion": "0.0.1", "kind": "dsse", "spec": {
              "envelopeHash": {"algorithm": "sha256", "value": "%s"},
              "payloadHash": {"algorithm": "sha256", "value": "%s"},
              "signatures": [{"signature": "%s", "verifier": "%s"}]}}""",
            sha256(layer), sha256(statement), base64(signature), signerInLog());
    if (inTotoEntries) {
      body =
          json(
              """
            {"apiVersion": "0.0.1", "kind": "intoto", "spec": {"content": {
              "hash": {"algorithm": "sha256", "value": "%s"},
              "payloadHash": {"algorithm": "sha256", "value": "%s"}}, "publicKey": "%s"}}""",
              sha256(layer), sha256(statement), signerInLog());
    }
    return format == Format.LEGACY
        ? new TestSignature(
            Layer.Kind.LEGACY_ATTESTATION,
            layer,
            legacy("", body, layer).put("predicateType", type).build())
        : new TestSignature(
            Layer.Kind.BUNDLE,
            Json.bytes(bundle(envelope, body, signature)),
            MapValue.builder().put("dev.sigstore.bundle.predicateType", type).build());
  }

  private MapValue.Builder legacy(String signature, MapValue body, byte[] stamped) {
    MapValue.Builder all = MapValue.builder().put("dev.cosignproject.cosign/signature", signature);
    if (certificate != null) {
      all.put(COSIGN + "certificate", certificatePem());
    }
    if (log != null) {
      all.put(
          COSIGN + "bundle", Json.text(log.legacyEntry(Json.bytes(body), log.issued.plus(delay))));
    }
    if (stamper != null) {
      all.put(
          COSIGN + "rfc3161timestamp",
          "{\"SignedRFC3161Timestamp\":\"%s\"}".formatted(timestamp(stamper, stamped)));
    }
    return all;
  }

  private MapValue bundle(MapValue envelope, MapValue body, byte[] signature) {
    MapValue.Builder material = MapValue.builder();
    if (certificate == null) {
      material.put(
          "publicKey",
          json("{\"hint\": \"%s\"}", base64(sha256(keys.getPublic().getEncoded()).asBytes())));
    } else {
      material.put("certificate", json("{\"rawBytes\": \"%s\"}", base64(certificate)));
    }
    if (log != null) {
      material.put(
          "tlogEntries", ListValue.of(log.bundleEntry(Json.bytes(body), log.issued.plus(delay))));
    }
    if (stamper != null) {
      material.put(
          "timestampVerificationData",
          json(
              "{\"rfc3161Timestamps\": [{\"signedTimestamp\": \"%s\"}]}",
              timestamp(stamper, signature)));
    }
    return MapValue.builder()
        .put("mediaType", TestSignature.BUNDLE)
        .put("verificationMaterial", material.build())
        .put("dsseEnvelope", envelope)
        .build();
  }

  private String timestamp(TestSigstore authority, byte[] content) {
    return base64(authority.timestamp(content, authority.issued.plus(delay)));
  }

  private String signerInLog() {
    return base64((certificate == null ? publicKeyPem() : certificatePem()).getBytes(UTF_8));
  }
}
