package dev.fleetgate.policies.support.crypto;

import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Looks for a valid chain from a leaf to a root, trying issuers in the order in which Go does. */
public final class ChainVerifier {
  /** Go gives up after so many, which also bounds the length of a chain. */
  private static final int MAX_ISSUERS_TRIED = 100;

  private static final int CERTIFICATE_SIGNING = 1 << 5;

  /**
   * What the leaf must be good for.
   *
   * @param server a host name or an address; empty for any
   * @param purposes any one of them is enough; none stands for server authentication
   */
  public record Options(Instant time, String server, Set<ExtendedKeyUsage> purposes) {}

  private final Certificate root;
  private final Collection<Certificate> intermediates;
  private final Options options;
  private final ResourceMeter meter;
  private final List<Certificate> chain = new ArrayList<>();
  private int tried;

  private ChainVerifier(List<Certificate> given, Options options, ResourceMeter meter) {
    Map<ByteBuffer, Certificate> distinct = new LinkedHashMap<>();
    for (Certificate certificate : given.subList(1, given.size() - 1)) {
      distinct.putIfAbsent(ByteBuffer.wrap(certificate.raw().encoded()), certificate);
    }
    this.root = given.get(0);
    this.intermediates = distinct.values();
    this.options = options;
    this.meter = meter;
  }

  /**
   * The chain with its leaf first; empty if there is none.
   *
   * @param given the root first and the leaf last, with intermediates in any order between them
   */
  public static List<Certificate> verify(
      List<Certificate> given, Options options, ResourceMeter meter) {
    if (given.size() < 2) {
      return List.of();
    }
    ChainVerifier verifier = new ChainVerifier(given, options, meter);
    return verifier.startAt(given.get(given.size() - 1)) ? verifier.chain : List.of();
  }

  private boolean startAt(Certificate leaf) {
    String server = options.server();
    if (!isValid(leaf) || !(server.isEmpty() || leaf.extensions().names().cover(server, meter))) {
      return false;
    }
    chain.add(leaf);
    return leaf.raw().equals(root.raw()) ? isAcceptable() : extend();
  }

  /** Leaves the chain as it was, unless it succeeds. */
  private boolean extend() {
    Certificate last = chain.get(chain.size() - 1);
    if (isNamedIssuer(root, last) && tryIssuer(root, last, this::isAcceptable)) {
      return true;
    }
    List<Certificate> candidates =
        intermediates.stream()
            .filter(candidate -> isNamedIssuer(candidate, last))
            .sorted(Comparator.comparingInt(candidate -> keyIdDistance(candidate, last)))
            .toList();
    for (Certificate candidate : candidates) {
      if (tryIssuer(candidate, last, () -> isAuthority(candidate) && extend())) {
        return true;
      }
    }
    return false;
  }

  private boolean isNamedIssuer(Certificate candidate, Certificate issued) {
    meter.work(20 + candidate.raw().encoded().length / 16);
    return candidate.subject().raw().equals(issued.issuer().raw());
  }

  /** Equal key identifiers come first, then a missing one, then different ones. */
  private static int keyIdDistance(Certificate candidate, Certificate issued) {
    Der has = candidate.extensions().subjectKeyId();
    Der wanted = issued.extensions().authorityKeyId();
    if (has == null || wanted == null) {
      return has == null && wanted == null ? 0 : 1;
    }
    return has.hasContentOf(wanted) ? 0 : 2;
  }

  private boolean tryIssuer(Certificate issuer, Certificate issued, BooleanSupplier rest) {
    if (++tried > MAX_ISSUERS_TRIED
        || isInChain(issuer)
        || !maySign(issuer)
        || !isValid(issuer)
        || !issued
            .algorithm()
            .verifies(issuer.key(), issued.signed().encoded(), issued.signature(), meter)) {
      return false;
    }
    chain.add(issuer);
    if (rest.getAsBoolean()) {
      return true;
    }
    chain.remove(chain.size() - 1);
    return false;
  }

  /** Certificates of one name and key count as one, unless their alternative names differ. */
  private boolean isInChain(Certificate candidate) {
    meter.work(chain.size() * (5L + candidate.raw().encoded().length / 64));
    return chain.stream()
        .filter(link -> link.subject().raw().equals(candidate.subject().raw()))
        .filter(link -> link.keyInfo().equals(candidate.keyInfo()))
        .anyMatch(link -> Objects.equals(encodedNames(link), encodedNames(candidate)));
  }

  private static @Nullable Der encodedNames(Certificate certificate) {
    Extension names = certificate.extensions().all().get(Extension.ALTERNATIVE_NAMES);
    return names == null ? null : names.value();
  }

  private static boolean isAuthority(Certificate certificate) {
    CertificateExtensions.BasicConstraints basic = certificate.extensions().basicConstraints();
    return basic != null && basic.isAuthority();
  }

  /** A root from before version 3 cannot say that it is a CA. */
  private boolean maySign(Certificate issuer) {
    CertificateExtensions.BasicConstraints basic = issuer.extensions().basicConstraints();
    int usage = issuer.extensions().keyUsage();
    return (isAuthority(issuer) || issuer.version() < 3)
        && (usage == 0 || (usage & CERTIFICATE_SIGNING) != 0)
        && (basic == null
            || basic.maxPathLength() < 0
            || chain.size() - 1 <= basic.maxPathLength());
  }

  private boolean isValid(Certificate certificate) {
    meter.work(5L * certificate.extensions().all().size());
    return certificate.extensions().unhandled().isEmpty()
        && !options.time().isBefore(certificate.notBefore().toInstant())
        && !options.time().isAfter(certificate.notAfter().toInstant());
  }

  private boolean isAcceptable() {
    return servesAPurpose() && keepsNameConstraints() && PolicyValidation.accepts(chain, meter);
  }

  private boolean servesAPurpose() {
    Set<ExtendedKeyUsage> wanted =
        options.purposes().isEmpty() ? Set.of(ExtendedKeyUsage.SERVER_AUTH) : options.purposes();
    return wanted.contains(ExtendedKeyUsage.ANY)
        || wanted.stream().anyMatch(usage -> chain.stream().allMatch(link -> serves(link, usage)));
  }

  private boolean serves(Certificate certificate, ExtendedKeyUsage usage) {
    List<String> purposes = certificate.extensions().purposes();
    meter.work(1L + purposes.size());
    return purposes.isEmpty()
        || purposes.contains(usage.oid())
        || purposes.contains(ExtendedKeyUsage.ANY.oid());
  }

  private boolean keepsNameConstraints() {
    for (int i = 1; i < chain.size(); i++) {
      NameConstraints constraints = chain.get(i).extensions().nameConstraints();
      meter.work(10L * i);
      if (constraints != null
          && !chain.subList(0, i).stream()
              .allMatch(below -> constraints.allow(below.extensions().names(), meter))) {
        return false;
      }
    }
    return true;
  }
}
