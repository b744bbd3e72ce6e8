package dev.fleetgate.gateway.image.sigstore.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import dev.fleetgate.gateway.image.sigstore.trust.ProtoJson;
import dev.fleetgate.gateway.image.sigstore.trust.SignatureCheck;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.signature.Verifier.Hash;
import java.security.PublicKey;
import org.jspecify.annotations.Nullable;

/** What a signature is over. */
@SuppressWarnings("ArrayRecordComponent")
sealed interface Content {
  boolean isSignedBy(PublicKey key, Hash hash, byte[] signature);

  /** The digest of the bytes that are signed; empty if it cannot be had with this hash. */
  byte[] digest(Hash hash);

  /** The legacy format's JSON document, which names the image. */
  record SimpleSigning(byte[] payload) implements Content {
    @Override
    public boolean isSignedBy(PublicKey key, Hash hash, byte[] signature) {
      return SignatureCheck.verifies(key, hash, payload, signature);
    }

    @Override
    public byte[] digest(Hash hash) {
      return SignatureCheck.digest(hash, payload);
    }
  }

  /**
   * A DSSE envelope with an in-toto statement.
   *
   * @param layer the envelope as the legacy format stores it; null in a bundle
   */
  record Envelope(byte[] payload, byte @Nullable [] layer) implements Content {
    private static final String TYPE = "application/vnd.in-toto+json";

    static Envelope of(Value envelope, byte @Nullable [] layer) {
      Rejection.unless(
          envelope.at("payloadType").text().equals(TYPE), "its envelope's type is not " + TYPE);
      return new Envelope(ProtoJson.bytes(envelope.at("payload")), layer);
    }

    @Override
    public boolean isSignedBy(PublicKey key, Hash hash, byte[] signature) {
      return SignatureCheck.verifies(key, hash, signedBytes(), signature);
    }

    @Override
    public byte[] digest(Hash hash) {
      return SignatureCheck.digest(hash, signedBytes());
    }

    private byte[] signedBytes() {
      String header = "DSSEv1 " + TYPE.length() + " " + TYPE + " " + payload.length + " ";
      return Bytes.concat(header.getBytes(UTF_8), payload);
    }
  }

  /** The artifact itself, of which only the SHA-256 digest is at hand. */
  record Artifact(byte[] sha256) implements Content {
    @Override
    public boolean isSignedBy(PublicKey key, Hash hash, byte[] signature) {
      return digest(hash).length > 0
          && SignatureCheck.verifiesDigest(key, Hash.SHA256, sha256, signature);
    }

    @Override
    public byte[] digest(Hash hash) {
      return hash == Hash.SHA256 || hash == Hash.DEFAULT ? sha256 : new byte[0];
    }
  }
}
