package dev.fleetgate.gateway.image.sigstore.verify;

import dev.fleetgate.gateway.image.sigstore.trust.SignatureCheck;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot.Authority;
import dev.fleetgate.policies.spi.signature.PemText;
import dev.fleetgate.policies.spi.signature.Verifier.Hash;
import dev.fleetgate.policies.support.crypto.ExtendedKeyUsage;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cms.jcajce.JcaSimpleSignerInfoVerifierBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.tsp.TSPException;
import org.bouncycastle.tsp.TimeStampResponse;
import org.bouncycastle.tsp.TimeStampToken;
import org.bouncycastle.tsp.TimeStampTokenInfo;

/** Checks RFC 3161 timestamps. */
final class Timestamps {
  private static final int MAX_BYTES = 32 << 10;
  private static final Map<ASN1ObjectIdentifier, Hash> HASHES =
      Map.of(
          NISTObjectIdentifiers.id_sha256, Hash.SHA256,
          NISTObjectIdentifiers.id_sha384, Hash.SHA384,
          NISTObjectIdentifiers.id_sha512, Hash.SHA512);

  private Timestamps() {}

  /** The times at which trusted authorities saw the signature. Other timestamps are passed over. */
  static List<Instant> verified(SignedContent signed, List<Authority> trusted, WorkLimit limit) {
    return signed.timestamps().stream()
        .filter(response -> !trusted.isEmpty() && response.length <= MAX_BYTES)
        .flatMap(response -> verify(response, signed, trusted, limit).stream())
        .toList();
  }

  private static Optional<Instant> verify(
      byte[] response, SignedContent signed, List<Authority> trusted, WorkLimit limit) {
    TimeStampToken token;
    List<X509Certificate> embedded = new ArrayList<>();
    try {
      token = new TimeStampResponse(response).getTimeStampToken();
      if (token == null || !covers(token.getTimeStampInfo(), signed)) {
        return Optional.empty();
      }
      for (X509CertificateHolder holder : token.getCertificates().getMatches(null)) {
        embedded.add(PemText.certificate(holder.getEncoded()));
      }
    } catch (TSPException | IOException | RuntimeException malformed) {
      return Optional.empty();
    }
    Instant time = token.getTimeStampInfo().getGenTime().toInstant();
    for (Authority authority : trusted) {
      for (X509Certificate signer : signers(authority, embedded)) {
        List<X509Certificate> given = Stream.concat(Stream.of(signer), embedded.stream()).toList();
        if (isSignedBy(token, signer)
            && !Chains.build(given, authority, time, ExtendedKeyUsage.TIME_STAMPING, limit)
                .isEmpty()) {
          return Optional.of(time);
        }
      }
    }
    return Optional.empty();
  }

  /** An authority that is known without its leaf certificate relies on the one in the token. */
  private static List<X509Certificate> signers(
      Authority authority, List<X509Certificate> embedded) {
    List<X509Certificate> leaves =
        authority.certificates().stream().filter(link -> link.getBasicConstraints() < 0).toList();
    return leaves.isEmpty() ? embedded.stream().limit(SignedContent.MAX_ITEMS).toList() : leaves;
  }

  /** For a legacy attestation, cosign has the whole envelope stamped. */
  private static boolean covers(TimeStampTokenInfo info, SignedContent signed) {
    Hash hash = HASHES.get(info.getMessageImprintAlgOID());
    byte[] layer = signed.content() instanceof Content.Envelope envelope ? envelope.layer() : null;
    return hash != null
        && Stream.concat(Stream.of(signed.signature()), Stream.ofNullable(layer))
            .map(stamped -> SignatureCheck.digest(hash, stamped))
            .anyMatch(digest -> Arrays.equals(digest, info.getMessageImprintDigest()));
  }

  private static boolean isSignedBy(TimeStampToken token, X509Certificate signer) {
    try {
      token.validate(new JcaSimpleSignerInfoVerifierBuilder().build(signer));
      return true;
    } catch (TSPException | OperatorCreationException | RuntimeException invalid) {
      return false;
    }
  }
}
