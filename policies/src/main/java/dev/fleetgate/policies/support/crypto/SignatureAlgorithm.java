package dev.fleetgate.policies.support.crypto;

import static dev.fleetgate.policies.support.crypto.SignatureVerifier.Hash.SHA256;
import static dev.fleetgate.policies.support.crypto.SignatureVerifier.Hash.SHA384;
import static dev.fleetgate.policies.support.crypto.SignatureVerifier.Hash.SHA512;

import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.util.Arrays;
import java.util.List;

/** How a certificate or a request for one is signed. */
public enum SignatureAlgorithm {
  UNKNOWN(0, ""),
  MD5_RSA(2, "1.2.840.113549.1.1.4"),
  SHA1_RSA(3, "1.2.840.113549.1.1.5"),
  ISO_SHA1_RSA(3, "1.3.14.3.2.29"),
  SHA256_RSA(4, "1.2.840.113549.1.1.11"),
  SHA384_RSA(5, "1.2.840.113549.1.1.12"),
  SHA512_RSA(6, "1.2.840.113549.1.1.13"),
  SHA1_DSA(7, "1.2.840.10040.4.3"),
  SHA256_DSA(8, "2.16.840.1.101.3.4.3.2"),
  SHA1_ECDSA(9, "1.2.840.10045.4.1"),
  SHA256_ECDSA(10, "1.2.840.10045.4.3.2"),
  SHA384_ECDSA(11, "1.2.840.10045.4.3.3"),
  SHA512_ECDSA(12, "1.2.840.10045.4.3.4"),
  SHA256_PSS(13, ""),
  SHA384_PSS(14, ""),
  SHA512_PSS(15, ""),
  ED25519(16, AlgorithmIdentifier.ED25519);

  private static final String PSS = "1.2.840.113549.1.1.10";
  private static final String MGF1 = "1.2.840.113549.1.1.8";

  private final int number;
  private final String oid;

  SignatureAlgorithm(int number, String oid) {
    this.number = number;
    this.oid = oid;
  }

  /** The value of Go's constant, which policies compare with. */
  public int number() {
    return number;
  }

  static SignatureAlgorithm parse(Der element) {
    AlgorithmIdentifier identifier = AlgorithmIdentifier.parse(element);
    if (identifier.oid().equals(PSS)) {
      try {
        return pss(identifier.requiredParameters().fields());
      } catch (Malformed unusual) {
        return UNKNOWN;
      }
    }
    return Arrays.stream(values())
        .filter(known -> known.oid.equals(identifier.oid()))
        .filter(known -> known != ED25519 || identifier.parameters() == null)
        .findFirst()
        .orElse(UNKNOWN);
  }

  /** Go knows only those with one hash throughout, and a salt of its length. */
  private static SignatureAlgorithm pss(Der.Fields parameters) {
    String hash = hashOf(parameters.next().fields(Der.CONSTRUCTED).next());
    AlgorithmIdentifier mask =
        AlgorithmIdentifier.parse(parameters.next().fields(Der.CONSTRUCTED + 1).next());
    long salt = parameters.next().fields(Der.CONSTRUCTED + 2).next(Der.INTEGER).smallInteger();
    Malformed.unless(mask.oid().equals(MGF1) && hashOf(mask.requiredParameters()).equals(hash));
    for (Der trailer : parameters.optionalItems(Der.CONSTRUCTED + 3)) {
      Malformed.unless(trailer.smallInteger() == 1);
    }
    return switch (hash) {
      case "2.16.840.1.101.3.4.2.1" -> salt == SHA256.size() ? SHA256_PSS : UNKNOWN;
      case "2.16.840.1.101.3.4.2.2" -> salt == SHA384.size() ? SHA384_PSS : UNKNOWN;
      case "2.16.840.1.101.3.4.2.3" -> salt == SHA512.size() ? SHA512_PSS : UNKNOWN;
      default -> UNKNOWN;
    };
  }

  private static String hashOf(Der element) {
    AlgorithmIdentifier hash = AlgorithmIdentifier.parse(element);
    Malformed.unless(hash.parameters() == null || hash.requiredParameters().tag() == Der.NULL);
    return hash.oid();
  }

  boolean verifies(PublicKey key, byte[] message, byte[] signature, ResourceMeter meter) {
    return switch (this) {
      case SHA256_RSA -> SignatureVerifier.pkcs1(key, SHA256, message, signature, meter);
      case SHA384_RSA -> SignatureVerifier.pkcs1(key, SHA384, message, signature, meter);
      case SHA512_RSA -> SignatureVerifier.pkcs1(key, SHA512, message, signature, meter);
      case SHA256_PSS -> SignatureVerifier.pss(key, SHA256, message, signature, meter);
      case SHA384_PSS -> SignatureVerifier.pss(key, SHA384, message, signature, meter);
      case SHA512_PSS -> SignatureVerifier.pss(key, SHA512, message, signature, meter);
      case SHA256_ECDSA -> ecdsa(key, SHA256, message, signature, meter);
      case SHA384_ECDSA -> ecdsa(key, SHA384, message, signature, meter);
      case SHA512_ECDSA -> ecdsa(key, SHA512, message, signature, meter);
      case ED25519 -> SignatureVerifier.ed25519(key, message, signature, meter);
      case UNKNOWN, MD5_RSA, SHA1_RSA, ISO_SHA1_RSA, SHA1_DSA, SHA256_DSA, SHA1_ECDSA -> false;
    };
  }

  private static boolean ecdsa(
      PublicKey key,
      SignatureVerifier.Hash hash,
      byte[] message,
      byte[] signature,
      ResourceMeter meter) {
    try {
      List<Der> pair = Der.only(signature, meter).items();
      return pair.size() == 2
          && SignatureVerifier.ecdsa(
              key, hash, message, pair.get(0).positive(), pair.get(1).positive(), meter);
    } catch (Malformed notASignature) {
      return false;
    }
  }
}
