package dev.fleetgate.policies.support.crypto;

import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An extension of a certificate, or of a request for one, still encoded. */
public record Extension(String id, boolean critical, Der value) {
  static final String SUBJECT_KEY_ID = "2.5.29.14";
  static final String KEY_USAGE = "2.5.29.15";
  static final String ALTERNATIVE_NAMES = "2.5.29.17";
  static final String BASIC_CONSTRAINTS = "2.5.29.19";
  static final String NAME_CONSTRAINTS = "2.5.29.30";
  static final String CRL_DISTRIBUTION_POINTS = "2.5.29.31";
  static final String POLICIES = "2.5.29.32";
  static final String POLICY_MAPPINGS = "2.5.29.33";
  static final String AUTHORITY_KEY_ID = "2.5.29.35";
  static final String POLICY_CONSTRAINTS = "2.5.29.36";
  static final String EXTENDED_KEY_USAGE = "2.5.29.37";
  static final String INHIBIT_ANY_POLICY = "2.5.29.54";
  static final String AUTHORITY_ACCESS = "1.3.6.1.5.5.7.1.1";

  /** By their identifiers, in order. None may be there twice. */
  static Map<String, Extension> parseAll(List<Der> elements) {
    Map<String, Extension> all = new LinkedHashMap<>();
    for (Der element : elements) {
      Der.Fields fields = element.fields();
      String id = fields.next().oid();
      Der critical = fields.optional(Der.BOOLEAN);
      Extension extension =
          new Extension(id, critical != null && critical.bool(), fields.next(Der.OCTET_STRING));
      Malformed.unless(all.put(id, extension) == null);
    }
    return all;
  }

  Der content(ResourceMeter meter) {
    return Der.first(value.content(), meter);
  }

  /** The items of an extension that is a sequence; none if it is missing. */
  static List<Der> items(@Nullable Extension extension, ResourceMeter meter) {
    return extension == null ? List.of() : extension.content(meter).items();
  }
}
