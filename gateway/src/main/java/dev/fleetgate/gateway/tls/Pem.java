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
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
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

/** Reads and writes certificates and keys as PEM. No error quotes a file. */
public final class Pem {
  private Pem() {}

  /** At least one. Whatever else the file holds is passed over. */
  public static List<X509Certificate> certificates(Path file)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> certificates = new ArrayList<>();
    for (Object block : blocks(file)) {
      if (block instanceof X509CertificateHolder holder) {
        certificates.add(new JcaX509CertificateConverter().getCertificate(holder));
      }
    }
    if (certificates.isEmpty()) {
      throw new GeneralSecurityException(file + " holds no PEM certificate");
    }
    return List.copyOf(certificates);
  }

  static PrivateKeyInfo key(Path file) throws IOException, GeneralSecurityException {
    for (Object block : blocks(file)) {
      Object key = block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block;
      if (key instanceof PrivateKeyInfo info) {
        return info;
      }
    }
    throw new GeneralSecurityException(file + " holds no unencrypted PEM private key");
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

  static String of(List<X509Certificate> certificates)
      throws IOException, GeneralSecurityException {
    StringBuilder text = new StringBuilder();
    for (X509Certificate certificate : certificates) {
      text.append(block("CERTIFICATE", certificate.getEncoded()));
    }
    return text.toString();
  }

  static String of(PrivateKey key) throws IOException {
    return block("PRIVATE KEY", key.getEncoded());
  }

  private static String block(String type, byte[] content) throws IOException {
    StringWriter text = new StringWriter();
    try (PemWriter writer = new PemWriter(text)) {
      writer.writeObject(new PemObject(type, content));
    }
    return text.toString();
  }
}
