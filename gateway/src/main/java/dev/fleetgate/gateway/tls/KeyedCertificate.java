package dev.fleetgate.gateway.tls;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;

/** A certificate, the chain above it, and its private key. */
final class KeyedCertificate {
  private final List<X509Certificate> chain;
  private final PrivateKey key;

  KeyedCertificate(List<X509Certificate> chain, PrivateKey key) {
    this.chain = chain;
    this.key = key;
  }

  /** Refuses a key that is not the certificate's, which would otherwise fail every handshake. */
  static KeyedCertificate read(Path certificateFile, Path keyFile)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> chain = Pem.certificates(certificateFile);
    PrivateKeyInfo key = Pem.key(keyFile);
    try {
      return paired(chain, key);
    } catch (GeneralSecurityException error) {
      throw new GeneralSecurityException(
          keyFile + " is not the RSA or EC key of " + certificateFile, error);
    }
  }

  private static KeyedCertificate paired(List<X509Certificate> chain, PrivateKeyInfo info)
      throws IOException, GeneralSecurityException {
    String algorithm = chain.get(0).getPublicKey().getAlgorithm();
    PrivateKey key =
        KeyFactory.getInstance(algorithm)
            .generatePrivate(new PKCS8EncodedKeySpec(info.getEncoded()));
    Signature signature = Signature.getInstance(signatureAlgorithm(key));
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(chain.get(0).getPublicKey());
    if (!signature.verify(signed)) {
      throw new SignatureException();
    }
    return new KeyedCertificate(chain, key);
  }

  static String signatureAlgorithm(PrivateKey key) {
    return key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA";
  }

  X509Certificate certificate() {
    return chain.get(0);
  }

  PrivateKey key() {
    return key;
  }

  String chainPem() throws IOException, GeneralSecurityException {
    return Pem.of(chain);
  }

  String keyPem() throws IOException {
    return Pem.of(key);
  }
}
