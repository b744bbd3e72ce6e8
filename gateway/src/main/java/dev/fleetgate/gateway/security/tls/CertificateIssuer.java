package dev.fleetgate.gateway.security.tls;

import com.google.common.collect.Comparators;
import com.google.common.net.InetAddresses;
import dev.fleetgate.registry.tls.PrivateKeys;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.NameConstraintValidatorException;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.asn1.x509.PKIXNameConstraintValidator;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Makes the gateway's CA, and the certificates that it issues. */
final class CertificateIssuer {
  static final Duration AUTHORITY_LIFE = Duration.ofDays(3650);
  static final Duration SERVER_LIFE = Duration.ofDays(365);

  /** Fixed, since callers would refuse a start time taken from a clock that is ahead. */
  private static final Instant VALID_FROM = Instant.parse("2000-01-01T00:00:00Z");

  private static final SecureRandom RANDOM = new SecureRandom();

  private CertificateIssuer() {}

  static KeyedCertificate authority(Instant now) throws IOException, GeneralSecurityException {
    KeyPair keys = newKeys();
    X500Principal name = new X500Principal("CN=Fleetgate CA");
    X509v3CertificateBuilder draft =
        draft(name, name, keys.getPublic(), now.plus(AUTHORITY_LIFE))
            .addExtension(
                Extension.subjectKeyIdentifier,
                false,
                new JcaX509ExtensionUtils().createSubjectKeyIdentifier(keys.getPublic()))
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(
                Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign));
    return new KeyedCertificate(List.of(sign(draft, keys.getPrivate())), keys.getPrivate());
  }

  /** Renews a CA with the same name and key, so that the old and new verify the same leaves. */
  static X509Certificate renew(KeyedCertificate authority, Instant now)
      throws IOException, GeneralSecurityException {
    X509Certificate old = authority.certificate();
    X500Principal name = old.getSubjectX500Principal();
    Instant end = Comparators.max(now.plus(AUTHORITY_LIFE), ValidityPeriod.of(old).end());
    X509v3CertificateBuilder draft = draft(name, name, old.getPublicKey(), end);
    Extensions extensions = new JcaX509CertificateHolder(old).getExtensions();
    for (ASN1ObjectIdentifier id : extensions.getExtensionOIDs()) {
      // The authority key identifier may name the old serial number.
      if (!id.equals(Extension.authorityKeyIdentifier)) {
        draft.addExtension(extensions.getExtension(id));
      }
    }
    return sign(draft, authority.key());
  }

  static KeyedCertificate server(KeyedCertificate authority, Set<String> hosts, Instant now)
      throws IOException, GeneralSecurityException {
    return leaf(
        authority, "CN=Fleetgate admission port", KeyPurposeId.id_kp_serverAuth, hosts, now);
  }

  /** For calls to external data providers. */
  static KeyedCertificate client(KeyedCertificate authority, Instant now)
      throws IOException, GeneralSecurityException {
    return leaf(
        authority,
        "CN=Fleetgate external data client",
        KeyPurposeId.id_kp_clientAuth,
        Set.of(),
        now);
  }

  private static KeyedCertificate leaf(
      KeyedCertificate authority, String name, KeyPurposeId purpose, Set<String> hosts, Instant now)
      throws IOException, GeneralSecurityException {
    KeyPair keys = newKeys();
    X509Certificate issuer = authority.certificate();
    Instant end = Collections.min(List.of(now.plus(SERVER_LIFE), ValidityPeriod.of(issuer).end()));
    X500Principal subject = new X500Principal(name);
    X509v3CertificateBuilder draft =
        draft(issuer.getSubjectX500Principal(), subject, keys.getPublic(), end)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
            .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purpose));
    if (!hosts.isEmpty()) {
      draft.addExtension(Extension.subjectAlternativeName, false, names(hosts));
    }
    // Tools derive a key's identifier in different ways, so it is copied.
    SubjectKeyIdentifier identifier =
        SubjectKeyIdentifier.fromExtensions(new JcaX509CertificateHolder(issuer).getExtensions());
    if (identifier != null) {
      draft.addExtension(
          Extension.authorityKeyIdentifier,
          false,
          new AuthorityKeyIdentifier(identifier.getKeyIdentifier()));
    }
    X509Certificate leaf = sign(draft, authority.key());
    return new KeyedCertificate(
        issued(issuer, issuer) ? List.of(leaf) : List.of(leaf, issuer), keys.getPrivate());
  }

  static boolean issued(X509Certificate authority, X509Certificate certificate) {
    try {
      certificate.verify(authority.getPublicKey());
      return certificate.getIssuerX500Principal().equals(authority.getSubjectX500Principal());
    } catch (GeneralSecurityException otherIssuer) {
      return false;
    }
  }

  /** Whether the CA's name constraints, if it has any, allow a certificate for this host. */
  static boolean permits(X509Certificate authority, String host) throws GeneralSecurityException {
    Extensions extensions = new JcaX509CertificateHolder(authority).getExtensions();
    NameConstraints constraints =
        NameConstraints.getInstance(
            Extensions.getExtensionParsedValue(extensions, Extension.nameConstraints));
    if (constraints == null) {
      return true;
    }
    PKIXNameConstraintValidator validator = new PKIXNameConstraintValidator();
    Optional.ofNullable(constraints.getPermittedSubtrees())
        .ifPresent(validator::intersectPermittedSubtree);
    Stream.ofNullable(constraints.getExcludedSubtrees())
        .flatMap(Stream::of)
        .forEach(validator::addExcludedSubtree);
    try {
      validator.checkPermitted(name(host));
      validator.checkExcluded(name(host));
      return true;
    } catch (NameConstraintValidatorException outside) {
      return false;
    }
  }

  private static GeneralNames names(Set<String> hosts) {
    return new GeneralNames(
        hosts.stream().map(CertificateIssuer::name).toArray(GeneralName[]::new));
  }

  private static GeneralName name(String host) {
    return new GeneralName(
        InetAddresses.isInetAddress(host) ? GeneralName.iPAddress : GeneralName.dNSName, host);
  }

  private static X509v3CertificateBuilder draft(
      X500Principal issuer, X500Principal subject, PublicKey key, Instant end) {
    return new JcaX509v3CertificateBuilder(
        issuer, new BigInteger(127, RANDOM), Date.from(VALID_FROM), Date.from(end), subject, key);
  }

  private static X509Certificate sign(X509v3CertificateBuilder draft, PrivateKey signer)
      throws GeneralSecurityException {
    try {
      String algorithm = PrivateKeys.signatureAlgorithm(signer);
      return new JcaX509CertificateConverter()
          .getCertificate(draft.build(new JcaContentSignerBuilder(algorithm).build(signer)));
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
