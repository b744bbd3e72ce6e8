package dev.fleetgate.policies.support.crypto;

import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A request for a certificate, in PKCS#10. Its signature is not checked, as in OPA. */
@SuppressWarnings("ArrayRecordComponent")
public record CertificateRequest(
    Der raw,
    Der signed,
    long version,
    SignatureAlgorithm algorithm,
    byte[] signature,
    DistinguishedName subject,
    Der keyInfo,
    PublicKey key,
    List<AttributeSet> attributes,
    List<Extension> extensions,
    AlternativeNames names) {
  private static final String EXTENSION_REQUEST = "1.2.840.113549.1.9.14";

  /** The one shape of attribute that Go shows. */
  public record AttributeSet(String type, List<List<DistinguishedName.Attribute>> values) {}

  public static CertificateRequest parse(byte[] der, ResourceMeter meter) {
    Der raw = Der.only(der, meter);
    Der.Fields outer = raw.fields();
    Der signed = outer.next();
    Der.Fields fields = signed.fields();
    long version = fields.next(Der.INTEGER).smallInteger();
    DistinguishedName subject = DistinguishedName.parse(fields.next());
    Der keyInfo = fields.next();
    List<AttributeSet> attributes = new ArrayList<>();
    List<Der> requested = new ArrayList<>();
    for (Der attribute : fields.next().items(Der.CONSTRUCTED)) {
      meter.work(50);
      attributeSet(attribute).ifPresent(attributes::add);
      requestedExtensions(attribute).ifPresent(sequence -> requested.addAll(sequence.items()));
    }
    Map<String, Extension> extensions = Extension.parseAll(requested);
    return new CertificateRequest(
        raw,
        signed,
        version,
        SignatureAlgorithm.parse(outer.next()),
        outer.next().bits(),
        subject,
        keyInfo,
        PublicKey.parse(keyInfo, meter),
        attributes,
        List.copyOf(extensions.values()),
        AlternativeNames.parse(extensions.get(Extension.ALTERNATIVE_NAMES), meter));
  }

  private static Optional<AttributeSet> attributeSet(Der attribute) {
    try {
      Der.Fields fields = attribute.fields();
      return Optional.of(
          new AttributeSet(
              fields.next().oid(),
              fields.next().items(Der.SET).stream()
                  .map(set -> set.items().stream().map(DistinguishedName.Attribute::parse).toList())
                  .toList()));
    } catch (Malformed otherShape) {
      return Optional.empty();
    }
  }

  private static Optional<Der> requestedExtensions(Der attribute) {
    try {
      Der.Fields fields = attribute.fields();
      return fields.next().oid().equals(EXTENSION_REQUEST)
          ? fields.next().items(Der.SET).stream().findFirst()
          : Optional.empty();
    } catch (Malformed otherShape) {
      return Optional.empty();
    }
  }
}
