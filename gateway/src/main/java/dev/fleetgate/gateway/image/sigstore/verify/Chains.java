package dev.fleetgate.gateway.image.sigstore.verify;

import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot.Authority;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot.Log;
import dev.fleetgate.policies.spi.signature.PemText;
import dev.fleetgate.policies.support.crypto.Certificate;
import dev.fleetgate.policies.support.crypto.CertificateExtensions;
import dev.fleetgate.policies.support.crypto.ChainVerifier;
import dev.fleetgate.policies.support.crypto.ExtendedKeyUsage;
import dev.fleetgate.policies.support.crypto.Extension;
import dev.fleetgate.policies.support.crypto.Malformed;
import dev.sigstore.encryption.certificates.transparency.CTLogInfo;
import dev.sigstore.encryption.certificates.transparency.CTVerifier;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Checks certificates against authorities, by Go's rules as cosign does, and against CT logs. */
final class Chains {
  private static final String ALTERNATIVE_NAMES = "2.5.29.17";

  private Chains() {}

  /**
   * The chain from the leaf to one of the authority's anchors; empty if there is none.
   *
   * @param given the leaf, and then any intermediates that came with it
   */
  static List<X509Certificate> build(
      List<X509Certificate> given,
      Authority authority,
      Instant time,
      ExtendedKeyUsage purpose,
      WorkLimit limit) {
    if (!authority.validity().contains(time)) {
      return List.of();
    }
    List<Certificate> rest = new ArrayList<>();
    Stream.concat(authority.certificates().stream(), given.stream().skip(1))
        .forEach(link -> rest.add(parse(link, limit)));
    rest.add(allowingOtherNames(parse(given.get(0), limit)));
    ChainVerifier.Options options = new ChainVerifier.Options(time, "", Set.of(purpose));
    for (X509Certificate anchor : authority.anchors()) {
      List<Certificate> all =
          Stream.concat(Stream.of(parse(anchor, limit)), rest.stream()).toList();
      List<Certificate> chain = ChainVerifier.verify(all, options, limit);
      if (!chain.isEmpty()) {
        return chain.stream().map(link -> PemText.certificate(link.raw().encoded())).toList();
      }
    }
    return List.of();
  }

  /** Whether the leaf embeds a signed certificate timestamp from the log. */
  static boolean isLogged(List<X509Certificate> chain, Log log) {
    CTLogInfo known = new CTLogInfo(log.key(), "", "");
    try {
      return new CTVerifier(id -> known)
          .verifySignedCertificateTimestamps(chain, null, null).getValidSCTs().stream()
              .anyMatch(
                  valid -> log.validity().contains(Instant.ofEpochMilli(valid.sct.getTimestamp())));
    } catch (CertificateEncodingException malformed) {
      return false;
    }
  }

  private static Certificate parse(X509Certificate certificate, WorkLimit limit) {
    try {
      return Certificate.parse(certificate.getEncoded(), limit);
    } catch (CertificateEncodingException | Malformed malformed) {
      throw new Rejection("a certificate is malformed");
    }
  }

  /** Fulcio puts a user name in an otherName, which Go would take for an unknown extension. */
  private static Certificate allowingOtherNames(Certificate leaf) {
    CertificateExtensions old = leaf.extensions();
    Map<String, Extension> all = new HashMap<>(old.all());
    all.computeIfPresent(ALTERNATIVE_NAMES, (id, names) -> new Extension(id, false, names.value()));
    return new Certificate(
        leaf.raw(),
        leaf.signed(),
        leaf.version(),
        leaf.serialNumber(),
        leaf.algorithm(),
        leaf.signature(),
        leaf.issuer(),
        leaf.subject(),
        leaf.notBefore(),
        leaf.notAfter(),
        leaf.keyInfo(),
        leaf.key(),
        new CertificateExtensions(
            all,
            old.keyUsage(),
            old.purposes(),
            old.basicConstraints(),
            old.names(),
            old.nameConstraints(),
            old.policies(),
            old.subjectKeyId(),
            old.authorityKeyId(),
            old.revocationLists(),
            old.ocspServers(),
            old.issuerUrls()));
  }
}
