package dev.fleetgate.policies.support.crypto;

import static dev.fleetgate.policies.support.crypto.Extension.ALTERNATIVE_NAMES;
import static dev.fleetgate.policies.support.crypto.Extension.AUTHORITY_ACCESS;
import static dev.fleetgate.policies.support.crypto.Extension.AUTHORITY_KEY_ID;
import static dev.fleetgate.policies.support.crypto.Extension.BASIC_CONSTRAINTS;
import static dev.fleetgate.policies.support.crypto.Extension.CRL_DISTRIBUTION_POINTS;
import static dev.fleetgate.policies.support.crypto.Extension.EXTENDED_KEY_USAGE;
import static dev.fleetgate.policies.support.crypto.Extension.INHIBIT_ANY_POLICY;
import static dev.fleetgate.policies.support.crypto.Extension.KEY_USAGE;
import static dev.fleetgate.policies.support.crypto.Extension.NAME_CONSTRAINTS;
import static dev.fleetgate.policies.support.crypto.Extension.POLICIES;
import static dev.fleetgate.policies.support.crypto.Extension.POLICY_CONSTRAINTS;
import static dev.fleetgate.policies.support.crypto.Extension.POLICY_MAPPINGS;
import static dev.fleetgate.policies.support.crypto.Extension.SUBJECT_KEY_ID;

import com.google.common.primitives.Ints;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A certificate's extensions, with those decoded that Go knows.
 *
 * @param keyUsage bit 0 is digitalSignature
 * @param purposes the identifiers of its extended key usages
 */
public record CertificateExtensions(
    Map<String, Extension> all,
    int keyUsage,
    List<String> purposes,
    @Nullable BasicConstraints basicConstraints,
    AlternativeNames names,
    @Nullable NameConstraints nameConstraints,
    CertificatePolicies policies,
    @Nullable Der subjectKeyId,
    @Nullable Der authorityKeyId,
    List<Der> revocationLists,
    List<Der> ocspServers,
    List<Der> issuerUrls) {
  private static final int KEY_USAGE_BITS = 9;
  private static final String OCSP = "1.3.6.1.5.5.7.48.1";
  private static final String ISSUERS = "1.3.6.1.5.5.7.48.2";

  /** {@code maxPathLength} is -1 if there is no limit. */
  public record BasicConstraints(boolean isAuthority, long maxPathLength) {}

  static CertificateExtensions parse(List<Der> elements, ResourceMeter meter) {
    Map<String, Extension> all = Extension.parseAll(elements);
    for (String id : List.of(SUBJECT_KEY_ID, AUTHORITY_KEY_ID, AUTHORITY_ACCESS)) {
      Extension extension = all.get(id);
      Malformed.unless(extension == null || !extension.critical());
    }
    Extension subjectKey = all.get(SUBJECT_KEY_ID);
    Extension authorityKey = all.get(AUTHORITY_KEY_ID);
    List<Der> access = Extension.items(all.get(AUTHORITY_ACCESS), meter);
    return new CertificateExtensions(
        all,
        keyUsage(all.get(KEY_USAGE), meter),
        Extension.items(all.get(EXTENDED_KEY_USAGE), meter).stream().map(Der::oid).toList(),
        basicConstraints(all.get(BASIC_CONSTRAINTS), meter),
        AlternativeNames.parse(all.get(ALTERNATIVE_NAMES), meter),
        NameConstraints.parse(all.get(NAME_CONSTRAINTS), meter),
        CertificatePolicies.parse(all, meter),
        subjectKey == null ? null : subjectKey.content(meter).as(Der.OCTET_STRING),
        authorityKey == null ? null : authorityKey.content(meter).fields().optional(Der.IMPLICIT),
        revocationLists(Extension.items(all.get(CRL_DISTRIBUTION_POINTS), meter)),
        locations(access, OCSP),
        locations(access, ISSUERS));
  }

  private static int keyUsage(@Nullable Extension extension, ResourceMeter meter) {
    byte[] flags =
        Arrays.copyOf(extension == null ? new byte[0] : extension.content(meter).flags(), 2);
    int firstBitHighest = Ints.fromBytes(flags[0], flags[1], (byte) 0, (byte) 0);
    return Integer.reverse(firstBitHighest) & ((1 << KEY_USAGE_BITS) - 1);
  }

  private static @Nullable BasicConstraints basicConstraints(
      @Nullable Extension extension, ResourceMeter meter) {
    if (extension == null) {
      return null;
    }
    Der.Fields fields = extension.content(meter).fields();
    Der authority = fields.optional(Der.BOOLEAN);
    Der length = fields.optional(Der.INTEGER);
    Malformed.unless(length == null || length.smallInteger() >= 0);
    return new BasicConstraints(
        authority != null && authority.bool(), length == null ? -1 : length.smallInteger());
  }

  private static List<Der> revocationLists(List<Der> points) {
    List<Der> urls = new ArrayList<>();
    for (Der point : points) {
      Der name = point.fields().optional(Der.CONSTRUCTED);
      if (name != null) {
        name.fields(Der.CONSTRUCTED).next().items(Der.CONSTRUCTED).stream()
            .takeWhile(each -> each.tag() == AlternativeNames.URI)
            .forEach(urls::add);
      }
    }
    return urls;
  }

  private static List<Der> locations(List<Der> descriptions, String method) {
    return descriptions.stream()
        .map(Der::fields)
        .filter(fields -> fields.next().oid().equals(method))
        .flatMap(fields -> Stream.ofNullable(fields.optional(AlternativeNames.URI)))
        .toList();
  }

  /** The identifiers of those that are critical, and not understood. */
  public List<String> unhandled() {
    return all.values().stream()
        .filter(extension -> extension.critical() && !isUnderstood(extension.id()))
        .map(Extension::id)
        .toList();
  }

  private boolean isUnderstood(String id) {
    return switch (id) {
      case ALTERNATIVE_NAMES -> !names.isEmpty();
      case NAME_CONSTRAINTS -> nameConstraints != null && !nameConstraints.hasOtherTypes();
      case KEY_USAGE,
          BASIC_CONSTRAINTS,
          CRL_DISTRIBUTION_POINTS,
          POLICIES,
          POLICY_MAPPINGS,
          POLICY_CONSTRAINTS,
          EXTENDED_KEY_USAGE,
          INHIBIT_ANY_POLICY ->
          true;
      default -> false;
    };
  }
}
