package dev.fleetgate.gateway.image.sigstore.verify;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot.Authority;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.spi.signature.PemText;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.Verification.Signed;
import dev.fleetgate.policies.spi.signature.Verifier;
import dev.fleetgate.policies.support.crypto.ExtendedKeyUsage;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds signatures to one verifier, which must have no {@link Verifier#problem}. */
public final class LayerVerifier {
  private record TrustedChain(Authority authority, List<X509Certificate> certificates) {}

  private final Verifier verifier;
  private final Signer signer;
  private final Services services;
  private final Instant now;

  /** The signer is the verifier's, except that a key has been read from its Secret. */
  public LayerVerifier(Verifier verifier, Signer signer, Services services, Instant now) {
    this.verifier = verifier;
    this.signer = signer;
    this.services = services;
    this.now = now;
  }

  /**
   * Empty if the layer makes another kind of claim than the verifier asks for.
   *
   * @param digest the image's
   * @throws Rejection if it makes that claim, but does not count
   */
  public Optional<Signed> verify(Layer layer, byte[] bytes, String digest) {
    Rejection refusal = new Rejection("its envelope has no signature");
    try {
      for (SignedContent signed : read(layer, bytes, digest)) {
        MapValue claim = Claims.check(signed.content(), digest, verifier);
        if (claim == null) {
          return Optional.empty();
        }
        try {
          MapValue.Builder answer =
              MapValue.builder()
                  .put("id", layer.digest())
                  .put("signatureId", Hashing.sha256().hashBytes(signed.signature()).toString());
          return Optional.of(new Signed(answer.putAll(verify(signed)).putAll(claim).build()));
        } catch (Rejection ofThisSignature) {
          refusal = ofThisSignature;
        }
      }
    } catch (Rejection ofTheLayer) {
      throw ofTheLayer;
    } catch (IllegalArgumentException malformed) {
      throw new Rejection(Excerpts.shorten("it is malformed: " + malformed.getMessage()));
    } catch (RuntimeException | StackOverflowError malformed) {
      // ASN.1 parsers throw all sorts, and one bad signature must not hide the good ones.
      throw new Rejection("it is malformed");
    }
    throw refusal;
  }

  private static List<SignedContent> read(Layer layer, byte[] bytes, String digest) {
    return switch (layer.kind()) {
      case LEGACY_SIGNATURE -> List.of(LegacyFormat.signature(bytes, layer.annotations()));
      case LEGACY_ATTESTATION -> LegacyFormat.attestation(bytes, layer.annotations());
      case BUNDLE -> List.of(BundleFormat.read(bytes, digest));
    };
  }

  /** Returns the answer's members on the signer. */
  private MapValue verify(SignedContent signed) {
    WorkLimit limit = new WorkLimit();
    if (signer instanceof Signer.Key keys) {
      signingTimes(signed, signingKey(PemText.publicKeys(keys.pem()), signed), null, limit);
      return MapValue.EMPTY;
    }
    if (signer instanceof Signer.Certificate pinned) {
      verifyPinned(pinned, signed, limit);
      return MapValue.EMPTY;
    }
    Rejection.unless(!signed.certificates().isEmpty(), "it has no certificate");
    X509Certificate leaf = signed.certificates().get(0);
    TrustedChain chain =
        trustedChain(
            signed.certificates(),
            signer instanceof Signer.IssuedBy own
                ? List.of(Authority.trusting(PemText.certificates(own.authorities())))
                : services.authorities(),
            limit);
    PublicKey key = signingKey(List.of(leaf.getPublicKey()), signed);
    List<Instant> times = signingTimes(signed, key, leaf, limit);
    requireValid(chain.certificates, times);
    // Whoever gets a retired authority's key can backdate a certificate, but not a log entry.
    Rejection.unless(
        orNow(times).stream().allMatch(chain.authority.validity()::contains),
        "it was signed outside the period in which its authority is trusted");
    CertificateIdentity identity = new CertificateIdentity(leaf);
    if (signer instanceof Signer.Keyless keyless
        && keyless.identities().stream().noneMatch(wanted -> identity.matches(wanted, limit))) {
      throw new Rejection(
          "it is signed by another identity (subject %s, issuer %s)"
              .formatted(quote(identity.subject()), quote(identity.issuer())));
    }
    return MapValue.builder()
        .put("subject", identity.subject())
        .put("issuer", identity.issuer())
        .put("extensions", identity.extensions())
        .build();
  }

  /** As in cosign, the certificate is only a key, unless the signature was made under one. */
  private void verifyPinned(Signer.Certificate pinned, SignedContent signed, WorkLimit limit) {
    List<X509Certificate> leaf = PemText.certificates(pinned.pem()).subList(0, 1);
    if (!pinned.chain().isEmpty()) {
      trustedChain(leaf, List.of(Authority.ofChain(PemText.certificates(pinned.chain()))), limit);
    }
    PublicKey key = signingKey(List.of(leaf.get(0).getPublicKey()), signed);
    List<Instant> times = signingTimes(signed, key, null, limit);
    if (!signed.certificates().isEmpty()) {
      requireValid(signed.certificates().subList(0, 1), times);
    }
  }

  private PublicKey signingKey(List<PublicKey> keys, SignedContent signed) {
    return keys.stream()
        .filter(key -> signed.content().isSignedBy(key, verifier.hash(), signed.signature()))
        .findFirst()
        .orElseThrow(() -> new Rejection("its signature does not match the key"));
  }

  private TrustedChain trustedChain(
      List<X509Certificate> given, List<Authority> authorities, WorkLimit limit) {
    Instant issued = given.get(0).getNotBefore().toInstant();
    TrustedChain chain =
        authorities.stream()
            .map(
                each ->
                    new TrustedChain(
                        each,
                        Chains.build(given, each, issued, ExtendedKeyUsage.CODE_SIGNING, limit)))
            .filter(found -> !found.certificates.isEmpty())
            .findFirst()
            .orElseThrow(() -> new Rejection("its certificate is not from a trusted authority"));
    Rejection.unless(
        verifier.trust().certificateLogs() == null
            || services.certificateLogs().stream()
                .anyMatch(log -> Chains.isLogged(chain.certificates, log)),
        "its certificate has no SCT from a trusted certificate transparency log");
    return chain;
  }

  /** Checks the log entry and timestamp that are required, and returns all the verified times. */
  private List<Instant> signingTimes(
      SignedContent signed, PublicKey key, @Nullable X509Certificate leaf, WorkLimit limit) {
    List<Instant> stamped = Timestamps.verified(signed, services.timestampAuthorities(), limit);
    Rejection.unless(
        verifier.trust().timestamps() == null || !stamped.isEmpty(),
        "it has no timestamp from a trusted authority");
    if (verifier.trust().logs() == null) {
      return stamped;
    }
    Rejection refusal = new Rejection("it has no transparency log entry");
    for (LogEntry entry : signed.entries()) {
      try {
        Optional<Instant> logged = LogProofs.verify(entry, services.logs(), stamped);
        new LogBodies(signed, key, leaf).verify(entry);
        Rejection.unless(
            leaf == null || logged.isPresent() || !stamped.isEmpty(),
            "its log gives no time, and it has no timestamp from a trusted authority");
        return Stream.concat(logged.stream(), stamped.stream()).toList();
      } catch (Rejection ofThisEntry) {
        refusal = ofThisEntry;
      }
    }
    throw refusal;
  }

  /** Without a verified time, the signature could have been made just now. */
  private List<Instant> orNow(List<Instant> times) {
    return times.isEmpty() ? List.of(now) : times;
  }

  private void requireValid(List<X509Certificate> chain, List<Instant> times) {
    for (Instant time : orNow(times)) {
      for (X509Certificate link : chain) {
        Rejection.unless(
            !time.isBefore(link.getNotBefore().toInstant())
                && !time.isAfter(link.getNotAfter().toInstant()),
            times.isEmpty()
                ? "its certificate is not valid now, and nothing proves when it was signed"
                : "its certificate was not valid when it was signed");
      }
    }
  }

  private static String quote(String text) {
    return Json.text(new StringValue(text.substring(0, Math.min(text.length(), 300))));
  }
}
