package dev.fleetgate.registry.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/** Reads PEM, passing over blocks of other types. Messages quote none of it. */
final class Pem {
  private Pem() {}

  static List<X509Certificate> certificates(byte[] pem) throws GeneralSecurityException {
    List<X509Certificate> certificates = new ArrayList<>();
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    try (PemReader reader = new PemReader(text(pem))) {
      for (PemObject block = reader.readPemObject();
          block != null;
          block = reader.readPemObject()) {
        if (block.getType().equals("CERTIFICATE")) {
          InputStream content = new ByteArrayInputStream(block.getContent());
          certificates.add((X509Certificate) factory.generateCertificate(content));
        }
      }
    } catch (IOException | CertificateException | RuntimeException e) {
      throw new GeneralSecurityException("a certificate is malformed");
    }
    if (certificates.isEmpty()) {
      throw new GeneralSecurityException("no PEM certificate found");
    }
    return List.copyOf(certificates);
  }

  /** Takes PKCS#1, SEC1 and PKCS#8. */
  static PrivateKey privateKey(byte[] pem) throws GeneralSecurityException {
    try (PEMParser parser = new PEMParser(text(pem))) {
      for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
        Object content = block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block;
        if (content instanceof PrivateKeyInfo key) {
          return new JcaPEMKeyConverter().getPrivateKey(key);
        }
      }
    } catch (IOException | RuntimeException e) {
      throw new GeneralSecurityException("the private key is malformed");
    }
    throw new GeneralSecurityException("no unencrypted PEM private key found");
  }

  private static Reader text(byte[] pem) {
    return new StringReader(new String(pem, UTF_8).replace("\uFEFF", ""));
  }
}
