package dev.fleetgate.gateway.tls;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.jspecify.annotations.Nullable;

/** A certificate, the chain above it, and its private key. */
final class KeyedCertificate {
  private static final int CERTIFICATE_SIGNING = 5;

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
    PrivateKey key = keyOf(chain.get(0), Pem.key(keyFile));
    if (key == null) {
      throw mismatch(certificateFile, keyFile);
    }
    return new KeyedCertificate(chain, key);
  }

  /** The file may hold several CAs while one replaces another. The key says which one signs. */
  static KeyedCertificate readAuthority(Path certificateFile, Path keyFile)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> candidates = new ArrayList<>(Pem.certificates(certificateFile));
    candidates.sort(
        Comparator.comparing((X509Certificate each) -> Lifetime.of(each).end()).reversed());
    PrivateKeyInfo info = Pem.key(keyFile);
    for (X509Certificate candidate : candidates) {
      PrivateKey key = keyOf(candidate, info);
      if (key != null) {
        boolean[] usage = candidate.getKeyUsage();
        if (candidate.getBasicConstraints() < 0 || (usage != null && !usage[CERTIFICATE_SIGNING])) {
          throw new GeneralSecurityException(
              certificateFile + " is not a CA that may sign certificates");
        }
        return new KeyedCertificate(List.of(candidate), key);
      }
    }
    throw mismatch(certificateFile, keyFile);
  }

  private static GeneralSecurityException mismatch(Path certificateFile, Path keyFile) {
    return new GeneralSecurityException(
        keyFile + " is not the RSA or EC key of " + certificateFile);
  }

  private static @Nullable PrivateKey keyOf(X509Certificate certificate, PrivateKeyInfo info)
      throws IOException {
    try {
      PrivateKey key =
          KeyFactory.getInstance(certificate.getPublicKey().getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(info.getEncoded()));
      Signature signature = Signature.getInstance(signatureAlgorithm(key));
      signature.initSign(key);
      byte[] signed = signature.sign();
      signature.initVerify(certificate.getPublicKey());
      return signature.verify(signed) ? key : null;
    } catch (GeneralSecurityException otherKind) {
      return null;
    }
  }

  static String signatureAlgorithm(PrivateKey key) {
    return key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA";
  }

  X509Certificate certificate() {
    return chain.get(0);
  }

  List<X509Certificate> chain() {
    return chain;
  }

  PrivateKey key() {
    return key;
  }
}
