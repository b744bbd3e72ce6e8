package dev.fleetgate.gateway.tls;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.source.Documents;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.source.SourceFile;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.util.encoders.DecoderException;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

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
    List<X509Certificate> chain = new ArrayList<>();
    for (Object block : blocks(certificateFile)) {
      if (block instanceof X509CertificateHolder holder) {
        chain.add(new JcaX509CertificateConverter().getCertificate(holder));
      }
    }
    if (chain.isEmpty()) {
      throw new GeneralSecurityException(certificateFile + " holds no PEM certificate");
    }
    for (Object block : blocks(keyFile)) {
      Object key = block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block;
      if (key instanceof PrivateKeyInfo info) {
        try {
          return paired(chain, info);
        } catch (GeneralSecurityException error) {
          throw new GeneralSecurityException(
              keyFile + " is not the RSA or EC key of " + certificateFile, error);
        }
      }
    }
    throw new GeneralSecurityException(keyFile + " holds no unencrypted PEM private key");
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

  private static List<Object> blocks(Path file) throws IOException, GeneralSecurityException {
    String text =
        Documents.text(new SourceFile(file.toString(), Files.readAllBytes(file)), new Problems());
    List<Object> blocks = new ArrayList<>();
    try (PEMParser parser = new PEMParser(new StringReader(requireNonNullElse(text, "")))) {
      for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
        blocks.add(block);
      }
    } catch (IOException | DecoderException error) {
      throw new GeneralSecurityException(file + " is not valid PEM", error);
    }
    return blocks;
  }

  X509Certificate certificate() {
    return chain.get(0);
  }

  PrivateKey key() {
    return key;
  }

  String chainPem() throws IOException, GeneralSecurityException {
    StringBuilder text = new StringBuilder();
    for (X509Certificate certificate : chain) {
      text.append(pem("CERTIFICATE", certificate.getEncoded()));
    }
    return text.toString();
  }

  String keyPem() throws IOException {
    return pem("PRIVATE KEY", key.getEncoded());
  }

  private static String pem(String type, byte[] content) throws IOException {
    StringWriter text = new StringWriter();
    try (PemWriter writer = new PemWriter(text)) {
      writer.writeObject(new PemObject(type, content));
    }
    return text.toString();
  }
}
