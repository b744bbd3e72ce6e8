package dev.fleetgate.registry.live;

import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;

/** A certificate chain with the key of its first certificate. */
record ClientCertificate(List<X509Certificate> chain, PrivateKey key) {
  static ClientCertificate parse(byte[] chainPem, byte[] keyPem) throws GeneralSecurityException {
    ClientCertificate parsed =
        new ClientCertificate(Pem.certificates(chainPem), Pem.privateKey(keyPem));
    // Files that are rotated one after the other disagree for a moment.
    if (!parsed.keyFits()) {
      throw new GeneralSecurityException("the private key does not belong to the certificate");
    }
    return parsed;
  }

  private boolean keyFits() {
    try {
      Signature signature =
          Signature.getInstance(
              switch (key.getAlgorithm()) {
                case "RSA" -> "SHA256withRSA";
                case "EC" -> "SHA256withECDSA";
                default -> key.getAlgorithm();
              });
      signature.initSign(key);
      byte[] signed = signature.sign();
      signature.initVerify(chain.get(0).getPublicKey());
      return signature.verify(signed);
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  @Override
  public String toString() {
    return chain.get(0).getSubjectX500Principal().getName();
  }
}
