package dev.fleetgate.gateway.tls;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Set;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Makes the gateway's CA and server certificates. */
final class Issuer {
  private static final Duration AUTHORITY_LIFE = Duration.ofDays(3650);

  /** The longest that macOS accepts. */
  private static final Duration SERVER_LIFE = Duration.ofDays(824);

  private static final Duration CLOCK_SKEW = Duration.ofHours(1);
  private static final SecureRandom RANDOM = new SecureRandom();

  private Issuer() {}

  static KeyedCertificate authority(Instant now) throws IOException, GeneralSecurityException {
    KeyPair keys = newKeys();
    X500Principal name = new X500Principal("CN=Fleetgate CA");
    X509v3CertificateBuilder draft =
        draft(name, name, keys, now, AUTHORITY_LIFE)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(
                Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign));
    return sign(draft, keys.getPrivate(), keys);
  }

  static KeyedCertificate server(KeyedCertificate authority, Set<String> hosts, Instant now)
      throws IOException, GeneralSecurityException {
    KeyPair keys = newKeys();
    X509Certificate issuer = authority.certificate();
    X509v3CertificateBuilder draft =
        draft(
                issuer.getSubjectX500Principal(),
                new X500Principal("CN=Fleetgate"),
                keys,
                now,
                SERVER_LIFE)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
            .addExtension(
                Extension.extendedKeyUsage,
                false,
                new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
            .addExtension(
                Extension.authorityKeyIdentifier,
                false,
                new JcaX509ExtensionUtils().createAuthorityKeyIdentifier(issuer.getPublicKey()))
            .addExtension(Extension.subjectAlternativeName, false, names(hosts));
    return sign(draft, authority.key(), keys);
  }

  /** Whether this authority issued the certificate, for just these hosts. */
  static boolean isFor(X509Certificate certificate, Set<String> hosts, KeyedCertificate authority)
      throws IOException {
    try {
      certificate.verify(authority.certificate().getPublicKey());
    } catch (GeneralSecurityException otherIssuer) {
      return false;
    }
    return Arrays.equals(
        certificate.getExtensionValue(Extension.subjectAlternativeName.getId()),
        new DEROctetString(names(hosts)).getEncoded());
  }

  private static GeneralNames names(Set<String> hosts) {
    return new GeneralNames(
        hosts.stream()
            .map(
                host ->
                    new GeneralName(
                        InetAddresses.isInetAddress(host)
                            ? GeneralName.iPAddress
                            : GeneralName.dNSName,
                        host))
            .toArray(GeneralName[]::new));
  }

  private static X509v3CertificateBuilder draft(
      X500Principal issuer, X500Principal subject, KeyPair keys, Instant now, Duration life)
      throws IOException, GeneralSecurityException {
    return new JcaX509v3CertificateBuilder(
            issuer,
            new BigInteger(127, RANDOM),
            Date.from(now.minus(CLOCK_SKEW)),
            Date.from(now.plus(life)),
            subject,
            keys.getPublic())
        .addExtension(
            Extension.subjectKeyIdentifier,
            false,
            new JcaX509ExtensionUtils().createSubjectKeyIdentifier(keys.getPublic()));
  }

  private static KeyedCertificate sign(
      X509v3CertificateBuilder draft, PrivateKey signer, KeyPair keys)
      throws GeneralSecurityException {
    try {
      X509Certificate certificate =
          new JcaX509CertificateConverter()
              .getCertificate(
                  draft.build(
                      new JcaContentSignerBuilder(KeyedCertificate.signatureAlgorithm(signer))
                          .build(signer)));
      return new KeyedCertificate(List.of(certificate), keys.getPrivate());
    } catch (OperatorCreationException error) {
      throw new GeneralSecurityException(error.getMessage(), error);
    }
  }

  private static KeyPair newKeys() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    return generator.generateKeyPair();
  }
}
