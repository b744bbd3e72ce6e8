package dev.fleetgate.policies.spi.signature;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.RSAPublicKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.util.encoders.DecoderException;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/**
 * Reads public keys and certificates. Bad input throws {@link IllegalArgumentException}, with a
 * message that quotes none of it.
 */
public final class PemText {
  private static final int MAX_BLOCKS = 100;

  private PemText() {}

  /** One or more ECDSA, RSA or Ed25519 keys. */
  public static List<PublicKey> publicKeys(String text) {
    return blocks(text, "PUBLIC KEY").stream()
        .map(
            block ->
                block.getType().startsWith("RSA")
                    ? pkcs1Key(block.getContent())
                    : publicKey(block.getContent()))
        .toList();
  }

  /** From a SubjectPublicKeyInfo. */
  public static PublicKey publicKey(byte[] der) {
    GeneralSecurityException last = null;
    for (String algorithm : List.of("EC", "RSA", "Ed25519")) {
      try {
        return KeyFactory.getInstance(algorithm).generatePublic(new X509EncodedKeySpec(der));
      } catch (GeneralSecurityException ofAnotherType) {
        last = ofAnotherType;
      }
    }
    throw new IllegalArgumentException("a public key is not an ECDSA, RSA or Ed25519 key", last);
  }

  public static PublicKey pkcs1Key(byte[] der) {
    try {
      RSAPublicKey key = RSAPublicKey.getInstance(der);
      return KeyFactory.getInstance("RSA")
          .generatePublic(new RSAPublicKeySpec(key.getModulus(), key.getPublicExponent()));
    } catch (GeneralSecurityException | IllegalArgumentException malformed) {
      throw new IllegalArgumentException("an RSA public key is malformed", malformed);
    }
  }

  /** One or more certificates. */
  public static List<X509Certificate> certificates(String text) {
    return blocks(text, "CERTIFICATE").stream()
        .map(each -> certificate(each.getContent()))
        .toList();
  }

  public static X509Certificate certificate(byte[] der) {
    try {
      return (X509Certificate)
          CertificateFactory.getInstance("X.509")
              .generateCertificate(new ByteArrayInputStream(der));
    } catch (CertificateException malformed) {
      throw new IllegalArgumentException("a certificate is malformed", malformed);
    }
  }

  private static List<PemObject> blocks(String text, String label) {
    String lines =
        text.replace("\uFEFF", "").lines().map(String::strip).collect(Collectors.joining("\n"));
    List<PemObject> blocks = new ArrayList<>();
    try (PemReader reader = new PemReader(new StringReader(lines))) {
      for (PemObject next = reader.readPemObject(); next != null; next = reader.readPemObject()) {
        if (!next.getType().endsWith(label)) {
          throw new IllegalArgumentException("a PEM block is not a " + label);
        }
        blocks.add(next);
      }
    } catch (IOException | DecoderException malformed) {
      throw new IllegalArgumentException("a PEM block is malformed", malformed);
    }
    if (blocks.isEmpty() || blocks.size() > MAX_BLOCKS) {
      throw new IllegalArgumentException(
          "expected 1 to %d PEM blocks of the type %s, but found %d"
              .formatted(MAX_BLOCKS, label, blocks.size()));
    }
    return blocks;
  }
}
