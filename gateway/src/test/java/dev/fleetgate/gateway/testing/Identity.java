package dev.fleetgate.gateway.testing;

import dev.fleetgate.registry.tls.PrivateKeys;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A key with its certificate, and the certificates above that, all made for a test. */
public record Identity(KeyPair keys, List<X509Certificate> chain) {
  public static final Duration MONTH = Duration.ofDays(30);
  private static final SecureRandom RANDOM = new SecureRandom();

  public static Identity authority(String name) {
    return authority(name, "EC", MONTH.multipliedBy(12));
  }

  public static Identity authority(String name, String algorithm, Duration life) {
    return issue(null, "CN=" + name, algorithm, life, null);
  }

  public static Identity constrained(NameConstraints names) throws IOException {
    return issue(
        null,
        "CN=constrained",
        "EC",
        MONTH,
        null,
        Extension.create(Extension.nameConstraints, true, names));
  }

  public Identity intermediate(Duration life) {
    return issue(this, "CN=intermediate", "EC", life, null);
  }

  public Identity client(String subject) {
    return client(subject, "EC");
  }

  public Identity client(String subject, String algorithm) {
    return issue(this, subject, algorithm, MONTH, KeyPurposeId.id_kp_clientAuth);
  }

  /** It is good for 127.0.0.1. */
  public Identity server(String subject) {
    return server(subject, "EC");
  }

  public Identity server(String subject, String algorithm) {
    return issue(this, subject, algorithm, MONTH, KeyPurposeId.id_kp_serverAuth);
  }

  /** It is good for this name alone. */
  public Identity serverFor(String dnsName) throws IOException {
    GeneralNames names = new GeneralNames(new GeneralName(GeneralName.dNSName, dnsName));
    return issue(
        this,
        "CN=server",
        "EC",
        MONTH,
        KeyPurposeId.id_kp_serverAuth,
        Extension.create(Extension.subjectAlternativeName, false, names));
  }

  /** Without a usage it is a CA, and without an issuer a root. */
  private static Identity issue(
      Identity issuer,
      String subject,
      String algorithm,
      Duration life,
      KeyPurposeId usage,
      Extension... more) {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
      generator.initialize(Map.of("EC", 256, "RSA", 2048, "Ed25519", 255).get(algorithm));
      KeyPair keys = generator.generateKeyPair();
      KeyPair signer = issuer == null ? keys : issuer.keys;
      X500Principal name = new X500Principal(subject);
      X509v3CertificateBuilder draft =
          new JcaX509v3CertificateBuilder(
                  issuer == null ? name : issuer.certificate().getSubjectX500Principal(),
                  new BigInteger(64, RANDOM),
                  Date.from(Instant.now().minusSeconds(60)),
                  Date.from(Instant.now().plus(life)),
                  name,
                  keys.getPublic())
              .addExtension(Extension.basicConstraints, true, new BasicConstraints(usage == null));
      if (usage != null) {
        draft
            .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(usage))
            .addExtension(
                Extension.subjectAlternativeName,
                false,
                new GeneralNames(new GeneralName(GeneralName.iPAddress, "127.0.0.1")));
      }
      for (Extension extension : more) {
        if (draft.hasExtension(extension.getExtnId())) {
          draft.replaceExtension(extension);
        } else {
          draft.addExtension(extension);
        }
      }
      String signature = PrivateKeys.signatureAlgorithm(signer.getPrivate());
      List<X509Certificate> chain = new ArrayList<>();
      chain.add(
          new JcaX509CertificateConverter()
              .getCertificate(
                  draft.build(new JcaContentSignerBuilder(signature).build(signer.getPrivate()))));
      if (issuer != null) {
        chain.addAll(issuer.chain);
      }
      return new Identity(keys, chain);
    } catch (IOException | GeneralSecurityException | OperatorCreationException error) {
      throw new IllegalStateException(error);
    }
  }

  public X509Certificate certificate() {
    return chain.get(0);
  }

  public String pem() {
    return pem(certificate());
  }

  /** An RSA key is in PKCS #1, as Helm writes it. */
  public String keyPem() throws IOException {
    return pem(
        keys.getPublic().getAlgorithm().equals("RSA")
            ? keys.getPrivate()
            : new JcaPKCS8Generator(keys.getPrivate(), null));
  }

  private static String pem(Object content) {
    StringWriter text = new StringWriter();
    try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
      writer.writeObject(content);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    return text.toString();
  }

  public KeyManager[] keyManagers() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry("key", keys.getPrivate(), new char[0], chain.toArray(X509Certificate[]::new));
    KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
    factory.init(store, new char[0]);
    return factory.getKeyManagers();
  }
}
