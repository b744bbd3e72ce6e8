package dev.fleetgate.gateway.image.sigstore.trust;

import dev.fleetgate.policies.spi.signature.Verifier.Hash;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.EdECPublicKey;
import java.util.List;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.DigestInfo;
import org.bouncycastle.crypto.digests.NullDigest;
import org.bouncycastle.crypto.signers.DSADigestSigner;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.bouncycastle.crypto.signers.Ed25519Signer;
import org.bouncycastle.crypto.signers.Ed25519phSigner;
import org.bouncycastle.crypto.util.PublicKeyFactory;
import org.bouncycastle.operator.DefaultDigestAlgorithmIdentifierFinder;

/** Checks a signature in the schemes that Sigstore uses for each type of key. */
public final class SignatureCheck {
  private SignatureCheck() {}

  public static boolean verifies(PublicKey key, Hash hash, byte[] message, byte[] signature) {
    if (key instanceof EdECPublicKey) {
      // cosign signs the hash of the message where a log must check the signature without it.
      return verifies(new Ed25519Signer(), key, message, signature)
          || verifies(new Ed25519phSigner(new byte[0]), key, message, signature);
    }
    return hashes(key, hash).stream()
        .anyMatch(each -> verifiesDigest(key, each, digest(each, message), signature));
  }

  public static boolean verifiesDigest(PublicKey key, Hash hash, byte[] digest, byte[] signature) {
    if (key instanceof ECPublicKey) {
      // Early builds of JDK 17 accept an ECDSA signature of zeros.
      return verifies(
          new DSADigestSigner(new ECDSASigner(), new NullDigest()), key, digest, signature);
    }
    try {
      AlgorithmIdentifier algorithm =
          new AlgorithmIdentifier(
              new DefaultDigestAlgorithmIdentifierFinder().find(name(hash)).getAlgorithm(),
              DERNull.INSTANCE);
      Signature rsa = Signature.getInstance("NONEwithRSA");
      rsa.initVerify(key);
      rsa.update(new DigestInfo(algorithm, digest).getEncoded());
      return rsa.verify(signature);
    } catch (GeneralSecurityException | IOException unfit) {
      return false;
    }
  }

  public static byte[] digest(Hash hash, byte[] message) {
    try {
      return MessageDigest.getInstance(name(hash)).digest(message);
    } catch (NoSuchAlgorithmException missing) {
      throw new IllegalStateException("every JDK has SHA-2", missing);
    }
  }

  private static String name(Hash hash) {
    return hash == Hash.DEFAULT ? "SHA-256" : hash.name().replace("SHA", "SHA-");
  }

  /** Older versions of cosign use SHA-256 with every curve. */
  private static List<Hash> hashes(PublicKey key, Hash wanted) {
    int bits = key instanceof ECPublicKey ec ? ec.getParams().getOrder().bitLength() : 0;
    return wanted != Hash.DEFAULT || bits <= 256
        ? List.of(wanted)
        : List.of(bits <= 384 ? Hash.SHA384 : Hash.SHA512, Hash.SHA256);
  }

  private static boolean verifies(
      org.bouncycastle.crypto.Signer scheme, PublicKey key, byte[] message, byte[] signature) {
    try {
      scheme.init(false, PublicKeyFactory.createKey(key.getEncoded()));
    } catch (IOException | IllegalArgumentException notOnItsCurve) {
      return false;
    }
    scheme.update(message, 0, message.length);
    return scheme.verifySignature(signature);
  }
}
